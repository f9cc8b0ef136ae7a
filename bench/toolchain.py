"""What Python, recording and a sweep add to a run."""

from collections.abc import Iterator
from pathlib import Path

from bench.harness import ROOT, Figure, Row, Skipped, best, start_to_exit, stepping_seconds, wall_seconds

CELL = ROOT / "examples" / "two-pushers" / "cell.yaml"
STEPS = 200_000


def python_overhead() -> Row:
    work = "A Python `step()` with one write and one read adds"
    try:
        import twinstep
    except ImportError:
        return Skipped(work, "pip install ./python")
    simulation = twinstep.Simulation(CELL)
    simulation.run()

    def tick_by_tick() -> None:
        for _ in range(STEPS):
            simulation["start"] = True
            simulation.step()
            simulation["crateA.x"]

    native = best(lambda: wall_seconds(lambda: simulation.step(STEPS)))
    return Figure(work, (best(lambda: wall_seconds(tick_by_tick)) - native) / STEPS * 1e9, "ns", at_most=1000)


def recording_cost(scratch: Path) -> Row:
    flags = ["--for", "4h"]
    plain = stepping_seconds(CELL, *flags, repeats=9)
    recorded = stepping_seconds(CELL, *flags, "--record", str(scratch / "run.rec"), repeats=9)
    return Figure("Recording 4 h of the two pushers costs", 100 * (recorded / plain - 1), "%", at_most=5)


def sweep_speedup() -> Row:
    def seconds(jobs: str) -> float:
        return start_to_exit("sweep", CELL, "--param", "speed=uniform(0.4,0.8)", "--draws", "300", "-j", jobs)

    return Figure("A sweep on two cores against one", seconds("1") / seconds("2"), "x", at_least=1.8)


def measure(scratch: Path) -> Iterator[Row]:
    yield python_overhead()
    yield recording_cost(scratch)
    yield sweep_speedup()
