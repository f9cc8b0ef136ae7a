"""Material flow: boxes on belts beside MuJoCo, the sorter's shift, and large lines without dynamics."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.harness import (
    BINARY,
    ROOT,
    Figure,
    Ratio,
    Row,
    Skipped,
    best,
    peak_megabytes,
    run,
    stepping_seconds,
    wall_seconds,
)

SORTER = ROOT / "examples" / "parcel-sorter" / "sorter.yaml"
BOXES = 100
HALF = [0.15, 0.05, 0.1]
SPEED = 0.5
# Both sides run this long. A queue forms in the first half or less, and stands for the rest.
SECONDS = 8


def write(scratch: Path, physics: dict[str, Any]) -> Path:
    path = scratch / "scene.yaml"
    path.write_text(json.dumps({"physics": physics}))
    return path


def box_places(lanes: int, gap: float) -> list[list[float]]:
    """Each box starts `gap` behind the one before it, and the first of a lane as far before x = 0."""
    pitch = 2 * HALF[0] + gap
    return [[HALF[0] - pitch * (1 + box // lanes), HALF[1], float(box % lanes)] for box in range(BOXES)]


def our_seconds(scratch: Path, lanes: int, step_ms: int, is_queued: bool, gap: float) -> float:
    # Each riding box crosses a seam.
    sections = [(-36, 0)] if is_queued else [(x, x + 4) for x in range(-4 * (1 + 8 // lanes), 8, 4)]
    belts = [
        {"id": f"belt{lane}_{index}", "from": [a, 0, lane], "to": [b, 0, lane], "width": 0.6, "speed": SPEED}
        | ({"stop": "end", "guide_friction": 0.5} if is_queued else {})
        for lane in range(lanes)
        for index, (a, b) in enumerate(sections)
    ]
    boxes = [
        {"id": f"box{n}", "half": HALF, "pos": pos, "vel": [SPEED if gap else 0, 0, 0], "mass": 2}
        for n, pos in enumerate(box_places(lanes, gap))
    ]
    scene = write(scratch, {"step_dt_ms": step_ms, "conveyors": belts, "bodies": boxes})

    def timed() -> float:
        summary = run(scene, "--for", f"{SECONDS}s", "--watch", "box99.speed")
        assert abs(summary["signals"]["box99.speed"] - (0 if is_queued else SPEED)) < 3e-3, summary
        return float(summary["wall_s"])

    return best(timed, 1 if is_queued else 3)


def mujoco_seconds(lanes: int, step_ms: int, is_queued: bool, gap: float) -> float:
    """With its defaults, and one belt for each lane."""
    import mujoco

    belts = "".join(
        f'<geom type="box" size="36 0.3 0.025" pos="0 {lane} -0.025" surfacevel="{SPEED} 0 0 0 0 0"/>'
        + f'<geom type="box" size="0.01 0.3 0.075" pos="0.01 {lane} 0.025"/>' * is_queued
        for lane in range(lanes)
    )
    size = f"{HALF[0]} {HALF[2]} {HALF[1]}"
    boxes = "".join(
        f'<body pos="{x} {z} {y}"><freejoint/><geom type="box" size="{size}" mass="2"/></body>'
        for x, y, z in box_places(lanes, gap)
    )
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><option timestep="{step_ms / 1000}"/><default><geom friction="0.5"/></default>'
        f"<worldbody>{belts}{boxes}</worldbody></mujoco>"
    )
    data = mujoco.MjData(model)
    data.qvel[::6] = SPEED if gap else 0
    return wall_seconds(lambda: mujoco.mj_step(model, data, SECONDS * 1000 // step_ms))


def beside_mujoco(scratch: Path) -> Iterator[Row]:
    cases = [
        (1, 2, False, 0.02),
        (1, 10, False, 0.02),
        (1, 2, True, 0),
        (10, 2, True, 0.02),
        (1, 2, True, 0.02),
    ]
    for lanes, step_ms, is_queued, gap in cases:
        doing = ("running into a queue" if gap else "queued against a stop") if is_queued else "riding"
        work = f"{BOXES} boxes {doing} in {lanes} lane{'s' * (lanes > 1)}, {SECONDS} s at {step_ms} ms"
        try:
            theirs = mujoco_seconds(lanes, step_ms, is_queued, gap)
        except ImportError:
            yield Skipped(work, "pip install mujoco")
            continue
        yield Ratio(
            work,
            our_seconds(scratch, lanes, step_ms, is_queued, gap),
            "MuJoCo",
            theirs,
            2 if is_queued else 10,
        )


def shift() -> Iterator[Row]:
    bins = [f"lane[{lane}].bin" for lane in (1, 2, 3)] + ["reject.bin"]
    names = [f"{sink}.{field}" for sink in bins for field in ("count", "wrong")] + ["physics.lost"]
    summary = run(SORTER, "--for", "8h", *(f"--watch={name}" for name in names))
    signals = summary["signals"]
    taken, wrong = (sum(signals[f"{sink}.{field}"] for sink in bins) for field in ("count", "wrong"))
    note = f"{taken} parcels, {wrong} in the wrong bin, {signals['physics.lost']} lost"
    yield Figure("The sorter's 8-hour shift", summary["wall_s"], "s", at_most=60, note=note)
    early, late = (peak_megabytes([BINARY, "run", SORTER, "--for", time]) for time in ("5min", "50min"))
    yield Figure(
        "Its memory after 50 minutes, less that after 5",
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
        scene, span = plant(scratch, parts, step_ms, last_speed), max(30, 100_000 * step_ms // parts)
        doing = "flowing" if last_speed == 1 else "queued behind a slow belt"
        # The lines are full after 55 s.
        filled, later = (stepping_seconds(scene, "--for", f"{55 + more}s", repeats=1) for more in (0, span))
        pace = span / (later - filled)
        goal = 50 if parts == 10_000 else float("-inf")
        yield Figure(
            f"`transport`: {parts:,} parts {doing}, {step_ms} ms step", pace, "x real time", at_least=goal
        )


def measure(scratch: Path) -> Iterator[Row]:
    yield from beside_mujoco(scratch)
    yield from transport(scratch)
    yield from shift()
