"""Material flow: boxes on belts beside MuJoCo, the sorter's shift, and large lines without dynamics."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.harness import BINARY, ROOT, Figure, Ratio, Row, Skipped, best, cpu_seconds, peak_megabytes, run

SORTER = ROOT / "examples" / "parcel-sorter" / "sorter.yaml"
BOXES = 100
HALF = [0.15, 0.05, 0.1]
SPEED = 0.5
# Seconds after which the boxes have reached the speed of the belt, or the stop.
SETTLED = 15


def write(scratch: Path, physics: dict[str, Any]) -> Path:
    path = scratch / "scene.yaml"
    path.write_text(json.dumps({"physics": physics}))
    return path


def seconds_between(scene: Path, start: float, end: float, repeats: int = 3) -> float:
    def until(seconds: float) -> float:
        return best(lambda: cpu_seconds([BINARY, "run", scene, "--for", f"{seconds}s"]), repeats)

    return until(end) - until(start)


def box_places(lanes: int) -> list[list[float]]:
    """The first box of each lane starts 0.05 m before x = 0, and the others 0.05 m behind each other."""
    return [[-0.2 - 0.35 * (box // lanes), HALF[1], float(box % lanes)] for box in range(BOXES)]


def our_step(scratch: Path, lanes: int, step_ms: int, is_queued: bool) -> float:
    # Riding boxes cross a seam every 4 m.
    sections = [(-40, 0)] if is_queued else [(x, x + 4) for x in range(-40, 100, 4)]
    belts = [
        {"id": f"belt{lane}_{index}", "from": [a, 0, lane], "to": [b, 0, lane], "width": 0.6, "speed": SPEED}
        | ({"stop": "end", "guide_friction": 0.5} if is_queued else {})
        for lane in range(lanes)
        for index, (a, b) in enumerate(sections)
    ]
    boxes = [
        {"id": f"box{n}", "half": HALF, "pos": pos, "mass": 2} for n, pos in enumerate(box_places(lanes))
    ]
    scene = write(scratch, {"step_dt_ms": step_ms, "conveyors": belts, "bodies": boxes})
    end = 60
    speed = run(scene, "--for", f"{end}s", "--watch", "box99.speed")["signals"]["box99.speed"]
    assert abs(speed - (0 if is_queued else SPEED)) < 1e-3, speed
    return seconds_between(scene, SETTLED, end) / ((end - SETTLED) * 1000 / step_ms)


def mujoco_step(lanes: int, step_ms: int, is_queued: bool) -> float:
    """With its defaults, and one belt for each lane."""
    import mujoco

    belts = "".join(
        f'<geom type="box" size="70 0.3 0.025" pos="30 {lane} -0.025" surfacevel="{SPEED} 0 0 0 0 0"/>'
        + f'<geom type="box" size="0.01 0.3 0.075" pos="0.01 {lane} 0.025"/>' * is_queued
        for lane in range(lanes)
    )
    size = f"{HALF[0]} {HALF[2]} {HALF[1]}"
    boxes = "".join(
        f'<body pos="{x} {z} {y}"><freejoint/><geom type="box" size="{size}" mass="2"/></body>'
        for x, y, z in box_places(lanes)
    )
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><option timestep="{step_ms / 1000}"/><default><geom friction="0.5"/></default>'
        f"<worldbody>{belts}{boxes}</worldbody></mujoco>"
    )
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, SETTLED * 1000 // step_ms)

    def timed(steps: int = 300) -> float:
        start = time.process_time()
        mujoco.mj_step(model, data, steps)
        return (time.process_time() - start) / steps

    return best(timed)


def beside_mujoco(scratch: Path) -> Iterator[Row]:
    for lanes, step_ms, is_queued in [(10, 1, False), (10, 10, False), (10, 1, True), (1, 2, True)]:
        doing = "queued against a stop" if is_queued else "riding"
        work = f"{BOXES} boxes {doing} in {lanes} lane{'s' * (lanes > 1)}, one {step_ms} ms step"
        try:
            theirs = mujoco_step(lanes, step_ms, is_queued)
        except ImportError:
            yield Skipped(work, "pip install mujoco")
            continue
        yield Ratio(
            work, our_step(scratch, lanes, step_ms, is_queued), "MuJoCo", theirs, 2 if is_queued else 10
        )


def shift() -> Iterator[Row]:
    bins = [f"lane[{lane}].bin" for lane in (1, 2, 3)] + ["reject.bin"]
    names = [f"{sink}.{field}" for sink in bins for field in ("count", "wrong")] + ["physics.lost"]
    signals = run(SORTER, "--for", "8h", *(f"--watch={name}" for name in names))["signals"]
    sorted_, wrong = (sum(signals[f"{sink}.{field}"] for sink in bins) for field in ("count", "wrong"))
    note = f"{sorted_} parcels, {wrong} in the wrong bin, {signals['physics.lost']} lost"
    seconds = cpu_seconds([BINARY, "run", SORTER, "--for", "8h"])
    yield Figure("The sorter's 8-hour shift", seconds, "s", at_most=60, note=note)
    early, late = (peak_megabytes([BINARY, "run", SORTER, "--for", time]) for time in ("10min", "100min"))
    yield Figure(
        "Its memory after 100 minutes, less that after 10",
        late - early,
        "MB",
        at_most=1,
        note=f"of {late:.0f} MB",
    )


def plant(scratch: Path, parts: int, step_ms: int, last_speed: float) -> Path:
    """Lines of five 10 m belts that hold 100 parts each, with a source, a beam and a sink."""
    belts, sources, sensors, sinks = [], [], [], []
    for z in range(parts // 100):
        for index in range(5):
            ends = {"from": [10 * index, 0, z], "to": [10 * index + 10, 0, z]}
            belts.append(
                {"id": f"belt{z}_{index}", **ends, "width": 0.6, "speed": last_speed if index == 4 else 1}
            )
        sources.append(
            {
                "id": f"feed{z}",
                "pos": [0.2, 0, z],
                "body": {"half": [0.24, 0.05, 0.1]},
                "every": 0.49 + 1e-5 * z,
            }
        )
        sensors.append({"tag": f"eye{z}", "from": [25, 0.05, z - 0.4], "to": [25, 0.05, z + 0.4]})
        sinks.append({"id": f"out{z}", "min": [49.5, 0, z - 0.4], "max": [50, 1, z + 0.4]})
    keys = {"conveyors": belts, "sources": sources, "sensors": sensors, "sinks": sinks}
    return write(scratch, {"engine": "transport", "step_dt_ms": step_ms, **keys})


def transport(scratch: Path) -> Iterator[Row]:
    for parts, step_ms, last_speed in [
        (1000, 10, 1),
        (10_000, 10, 1),
        (100_000, 10, 1),
        (10_000, 1, 1),
        (10_000, 10, 0.7),
    ]:
        scene, span = plant(scratch, parts, step_ms, last_speed), 600_000 // parts
        doing = "flowing" if last_speed == 1 else "queued behind a slow belt"
        pace = span / seconds_between(scene, 70, 70 + span, repeats=2)
        goal = 50 if parts == 10_000 else float("-inf")
        yield Figure(
            f"`transport`: {parts:,} parts {doing}, {step_ms} ms step", pace, "x real time", at_least=goal
        )


def measure(scratch: Path) -> Iterator[Row]:
    yield from beside_mujoco(scratch)
    yield from transport(scratch)
    yield from shift()
