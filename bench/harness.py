"""What every benchmark shares: running twinstep, timing, and the rows of the table."""

import json
import math
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("TWINSTEP", ROOT / "target" / "release" / "twinstep"))


@dataclass(frozen=True)
class Ratio:
    """The same work timed on both sides, in seconds."""

    work: str
    ours: float
    peer: str
    theirs: float
    goal: float
    note: str = ""

    def cells(self) -> list[str]:
        ratio = self.theirs / self.ours
        peer = f"{self.peer} {duration(self.theirs)}"
        goal = f"{self.goal:g}x" + ("" if ratio >= self.goal else ", missed")
        return [self.work, duration(self.ours), peer, f"{ratio:.1f}x", goal, self.note]


@dataclass(frozen=True)
class Figure:
    """A measurement with no peer."""

    work: str
    value: float
    unit: str
    at_least: float = -math.inf
    at_most: float = math.inf
    note: str = ""

    def cells(self) -> list[str]:
        bounds = [f"{self.at_least:g} or more"] * math.isfinite(self.at_least)
        bounds += [f"under {self.at_most:g}"] * math.isfinite(self.at_most)
        bounds += ["missed"] * (not self.at_least <= self.value <= self.at_most)
        return [self.work, f"{digits(self.value)} {self.unit}", "", "", ", ".join(bounds), self.note]


@dataclass(frozen=True)
class Skipped:
    """A comparison whose peer is not installed."""

    work: str
    how_to_get: str

    def cells(self) -> list[str]:
        return [self.work, "", "", "", "", f"skipped: {self.how_to_get}"]


Row = Ratio | Figure | Skipped


def digits(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")]
    scale, unit = next(((scale, unit) for scale, unit in units if seconds >= scale), (1e-9, "ns"))
    return f"{digits(seconds / scale)} {unit}"


def run(scene: Path, *flags: str) -> dict[str, Any]:
    """The summary of `twinstep run --json`. Its `wall_s` is the stepping alone."""
    command = [str(BINARY), "run", str(scene), "--json", *flags]
    summary: dict[str, Any] = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return summary


def stepping_seconds(scene: Path, *flags: str, repeats: int = 5) -> float:
    return best(lambda: float(run(scene, *flags)["wall_s"]), repeats)


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(command: Sequence[str | Path]) -> float:
    """User and system time of a whole process, which other load disturbs less than it does wall time."""
    before = cpu_seconds_of_children()
    subprocess.run(command, capture_output=True, check=True)
    return cpu_seconds_of_children() - before


def wall_seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def start_to_exit(*arguments: str | Path, repeats: int = 5) -> float:
    """The wall time of a whole twinstep command."""
    command = [BINARY, *arguments]
    return best(
        lambda: wall_seconds(lambda: subprocess.run(command, capture_output=True, check=True)), repeats
    )


def resident_peaks(pid: int) -> list[float]:
    """The most megabytes that a process has held, or nothing once it has ended. Linux only."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return [int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")]


def watch_memory(command: Sequence[str | Path], every: float = 0.01) -> tuple[list[float], str]:
    """The peak resident megabytes of a process so far, at each interval, and its output. Linux only."""
    peaks: list[float] = []
    with tempfile.TemporaryFile("w+") as output, subprocess.Popen(command, stdout=output) as process:
        while process.poll() is None:
            peaks += resident_peaks(process.pid)
            time.sleep(every)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        output.seek(0)
        return peaks, output.read()


def peak_megabytes(command: Sequence[str | Path]) -> float:
    return max(watch_memory(command, every=0.001)[0], default=0)


def best(measure: Callable[[], float], repeats: int = 5) -> float:
    """The least of several timings: other load only ever adds to one."""
    return min(measure() for _ in range(repeats))
