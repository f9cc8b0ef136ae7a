"""Each kind of input at a large usual size and at ten times it: time and memory must grow no faster."""

import json
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bench.harness import (
    BINARY,
    ROOT,
    Figure,
    Row,
    cpu_seconds_of_children,
    duration,
    peak_megabytes,
    resident_peaks,
    wall_seconds,
)
from bench.viewer import served

CELL = ROOT / "examples" / "two-pushers" / "cell.yaml"
LIFT = ROOT / "examples" / "servo-lift" / "lift.yaml"
BOX = {"half": [0.05, 0.05, 0.05]}

Arguments = list[str | Path]
# Writes an input of some size into a folder, and gives the command that takes it.
Job = Callable[[Path, int], Arguments]


def scene(folder: Path, name: str = "scene", **keys: Any) -> Path:
    path = folder / f"{name}.yaml"
    path.write_text(json.dumps(keys, indent=0))
    return path


def inputs(folder: Path, count: int) -> Arguments:
    writes = [{"at": n / count, "set": {"a": n}} for n in range(count)]
    return ["run", scene(folder, inputs=writes, links=[{"from": "a", "to": "b"}]), "--for", "1s"]


def links(folder: Path, count: int) -> Arguments:
    chain = [{"from": f"t{n}", "to": f"t{n + 1}"} for n in reversed(range(count))]
    return ["run", scene(folder, links=chain, inputs=[{"at": 0, "set": {"t0": 1}}]), "--for", "100ms"]


def forces(folder: Path, count: int) -> Arguments:
    names = [f"t{n}" for n in range(count)]
    writes = [{"at": 0, "force": dict.fromkeys(names, 1)}, {"at": "50ms", "release": names}]
    readers = [{"from": name, "to": f"{name}_copy"} for name in names]
    return ["run", scene(folder, inputs=writes, links=readers), "--for", "100ms"]


def suite(folder: Path, count: int, own: Callable[[int], dict[str, Any]]) -> Path:
    cases = [
        {"name": f"t{n}", "for": "10ms", "expect": [{"always": f"ball.y < {n + 2}"}], **own(n)}
        for n in range(count)
    ]
    ball = {"id": "ball", "radius": 0.1, "mass": "${mass}"}
    return scene(folder, params={"mass": 1}, physics={"bodies": [ball]}, tests=cases)


def tests(folder: Path, count: int) -> Arguments:
    return ["test", suite(folder, count, lambda n: {})]


def tests_with_params(folder: Path, count: int) -> Arguments:
    return ["test", suite(folder, count, lambda n: {"params": {"mass": n + 1}})]


def test_reports(folder: Path, count: int) -> Arguments:
    return [*tests(folder, count), "--report", folder / "report"]


def lanes(folder: Path, count: int, **more: Any) -> Arguments:
    lane = {
        "conveyors": [{"id": "belt", "from": [0, 1, 0], "to": [1, 1, 0], "width": 0.4, "speed": 1}],
        "sources": [
            {"id": "box", "pos": [0.1, 1, 0], "body": BOX, "every": "500ms", "fields": {"code": [1, 2]}}
        ],
        "sensors": [
            {"tag": "eye", "from": [0.5, 1.03, -0.3], "to": [0.5, 1.03, 0.3], "reads": {"code": "read"}}
        ],
        "sinks": [{"id": "bin", "min": [0.8, 1, -0.2], "max": [1, 1.2, 0.2], "expects": {"code": 1}}],
    }
    scene(folder, "lane", physics=lane)
    copies = [{"file": "lane.yaml", "prefix": "l#_", "count": count, "pitch": [0, 0, 1]}]
    return ["run", scene(folder, include=copies, physics={"step_dt_ms": 10, **more}), "--for", "1s"]


def transport_lanes(folder: Path, count: int) -> Arguments:
    return lanes(folder, count, engine="transport")


def included_files(folder: Path, count: int) -> Arguments:
    for n in range(count):
        scene(folder, f"g{n}", physics={"bodies": [{"id": f"b{n}", "pos": [n, 0, 0], **BOX}]})
    return ["check", scene(folder, include=[{"file": f"g{n}.yaml"} for n in range(count)])]


def stations(folder: Path, count: int) -> Arguments:
    station = {
        "zones": [{"id": "room", "min": [-0.4, -1, -1], "max": [0.4, 1, 1], "part_mass": 2}],
        "bodies": [{"id": "arm", **BOX}, {"id": "post", "kind": "static", "pos": [0, 0.5, 0], **BOX}],
        "constraints": [{"id": "axle", "type": "hinge", "body": "arm", "axis": [0, 1, 0]}],
        "drives": [{"id": "motor", "joint": "axle", "speed": "wanted"}],
        "contacts": [{"tag": "touch", "a": "arm", "b": "post"}],
    }
    scene(folder, "station", physics=station, links=[{"from": "/pace", "to": "wanted"}])
    copies = [{"file": "station.yaml", "prefix": "s#_", "count": count, "pitch": [1, 0, 0]}]
    start = [{"at": "5ms", "set": {"pace": 1}}]
    return ["run", scene(folder, include=copies, inputs=start), "--for", "20ms"]


def encoders(folder: Path, count: int) -> Arguments:
    wheel = {"id": "wheel", "spin": [0, "${index}", 0], **BOX}
    axle = {"id": "axle", "type": "hinge", "body": "wheel", "axis": [0, 1, 0]}
    reader = {"id": "count", "use": "encoder", "joint": "axle", "ratio": 100 / count, "pins": {"a": "a"}}
    scene(
        folder, "one", params={"index": 1}, physics={"bodies": [wheel], "constraints": [axle]}, parts=[reader]
    )
    copies = [{"file": "one.yaml", "prefix": "e#_", "count": count, "pitch": [1, 0, 0]}]
    return ["run", scene(folder, include=copies), "--for", "20ms"]


def rangers(folder: Path, count: int) -> Arguments:
    target = {"id": "target", "pos": [0, 0, 0.5], "vel": [0, 0, 0.1], "gravity_scale": 0, **BOX}
    ranger = {"id": "sonar", "use": "ultrasonic", "range": 1, "rot": [0, "-90 deg", 0]}
    thermometer = {"id": "heat", "use": "thermometer", "noise": 0.1, "pins": {"out": "volts"}}
    room = {"id": "room", "min": [-0.4, -1, -1], "max": [0.4, 1, 1], "fields": {"Temperature": 25}}
    scene(folder, "one", physics={"bodies": [target], "zones": [room]}, parts=[ranger, thermometer])
    copies = [{"file": "one.yaml", "prefix": "r#_", "count": count, "pitch": [1, 0, 0]}]
    return ["run", scene(folder, include=copies), "--for", "20ms"]


def trace(extension: str) -> Job:
    return lambda folder, seconds: [
        "run",
        CELL,
        "--for",
        str(seconds),
        "--out",
        folder / f"trace.{extension}",
    ]


def wide_trace(folder: Path, count: int) -> Arguments:
    return [*links(folder, count), *(f"--out={folder}/trace.{kind}" for kind in ["csv", "vcd", "parquet"])]


def record(folder: Path, seconds: int) -> Arguments:
    return ["run", CELL, "--for", str(seconds), "--record", folder / "run.rec"]


def recording(folder: Path, writes: int) -> Path:
    """As a controller leaves it that writes in every tick, and is killed."""
    path = folder / "run.rec"
    subprocess.run([BINARY, "run", CELL, "--for", "0", "--record", path], capture_output=True, check=True)
    start = path.read_text().splitlines()[:3]
    write = {"set": ["start", True]}
    lines = [json.dumps({"write": {"at_ps": n * 10**10, "change": write}}) for n in range(writes)]
    path.write_text("\n".join([*start, *lines, '"end"\n']))
    return path


def replay(folder: Path, writes: int) -> Arguments:
    return ["replay", recording(folder, writes)]


def diff(folder: Path, writes: int) -> Arguments:
    return ["diff", *[recording(folder, writes)] * 2]


def takes(folder: Path, count: int) -> Arguments:
    """Each starts with a reset that keeps what the one before had retained."""
    path = recording(folder, 10)
    *start, end = path.read_text().splitlines()
    resets = [{"take": {"reset_from": [n, {"at_ps": 0, "writes": 0}]}} for n in range(count)]
    path.write_text("\n".join([*start, *map(json.dumps, resets), end]))
    return ["replay", path]


def sweep(folder: Path, runs: int) -> Arguments:
    plan = ["--param", f"mass=1..{runs}", "--for", "10ms", "--stat", "min(ball.y)"]
    outputs = [f"--out={folder}/sweep.{kind}" for kind in ["csv", "svg"]]
    return ["sweep", suite(folder, 1, lambda n: {}), *plan, *outputs]


def merge(folder: Path, rows: int) -> Arguments:
    shards = [folder / f"shard{n}.csv" for n in range(10)]
    for first, path in enumerate(shards):
        lines = (
            f"{n},pass,{n},{n % 97},0x{n:016x},,0123456789abcdef of {rows}\n" for n in range(first, rows, 10)
        )
        path.write_text("run,result,a,b,hash,message,sweep\n" + "".join(lines))
    return ["merge", *shards, *(f"--out={folder}/all.{kind}" for kind in ["csv", "svg"])]


def catalogue(folder: Path, motors: int) -> Arguments:
    path = folder / "motors.csv"
    lines = (f"M{n},{1 + n % 50},{3 + n % 150},3000,5000,{1 + n % 9},{100 + n}\n" for n in range(motors))
    heading = (
        "Model,Rated torque (Nm),Peak torque (Nm),Rated speed (rpm),Max speed (rpm),Inertia (kgcm2),Price\n"
    )
    path.write_text(heading + "".join(lines))
    return ["size", LIFT, "--catalogue", path, "--out", folder / "report.html"]


# What is counted, how many of it, and the job.
JOBS: list[tuple[str, int, Job]] = [
    ("inputs", 5_000, inputs),
    ("links in a chain", 5_000, links),
    ("forced signals", 3_000, forces),
    ("tests", 200, tests),
    ("tests with their own parameters", 30, tests_with_params),
    ("tests with a replay of each", 30, test_reports),
    ("lanes: a belt, a source, a reader and a sink", 300, lanes),
    ("such lanes under `transport`", 300, transport_lanes),
    ("included files", 1_000, included_files),
    ("stations: a drive, a link, a contact and a zone", 1_000, stations),
    ("encoders, each with its own edges", 200, encoders),
    ("rangers, each with a thermometer, a zone and a target", 500, rangers),
    *(
        (f"seconds of a `.{kind}` trace", 600, trace(kind))
        for kind in ["csv", "vcd", "parquet", "svg", "html"]
    ),
    ("signals in a trace", 2_000, wide_trace),
    ("seconds to record", 3_600, record),
    ("writes to replay", 30_000, replay),
    ("writes to diff", 10_000, diff),
    ("takes to replay", 50, takes),
    ("runs of a sweep", 500, sweep),
    ("rows to merge and map", 20_000, merge),
    ("motors in a catalogue", 1_000, catalogue),
]


# Seconds, and peak megabytes.
Cost = tuple[float, float]


def cost(job: Job, size: int, scratch: Path) -> Cost:
    command = [BINARY, *job(Path(tempfile.mkdtemp(dir=scratch)), size)]
    before = cpu_seconds_of_children()
    megabytes = peak_megabytes(command)
    return cpu_seconds_of_children() - before, megabytes


def scrub(hours: int) -> Cost:
    """The median wait for a moment anywhere in the past of a served run."""
    with served(CELL) as server:

        def seek(share: float) -> float:
            return wall_seconds(lambda: server.post("runtime/seek", {"time": round(share * hours * 3600)}))

        seek(1)
        waits = [seek(step * 0.618 % 1) for step in range(1, 22)]
        return statistics.median(waits), max(resident_peaks(server.pid))


def growth(what: str, usual: Cost, tenfold: Cost) -> Row:
    note = ", then ".join(
        f"{duration(seconds)} and {megabytes:.0f} MB" for seconds, megabytes in [usual, tenfold]
    )
    return Figure(f"Ten times {what}", tenfold[0] / usual[0], "x", at_most=15, note=note)


def measure(scratch: Path) -> Iterator[Row]:
    for what, count, job in JOBS:
        yield growth(f"{count:,} {what}", cost(job, count, scratch), cost(job, 10 * count, scratch))
    yield growth("1 hour to scrub in", scrub(1), scrub(10))
