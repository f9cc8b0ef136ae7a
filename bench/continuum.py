"""A hanging sheet beside MuJoCo's flex and Rapier's soft bodies, Newton's cradle, and networks of tanks."""

import importlib.util
import math
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.harness import BINARY, ROOT, Figure, Ratio, Row, Skipped, best, cpu_seconds, run

POINTS = 64
MOST_STRETCH = 0.01
RAPIER = Path(os.environ.get("RAPIER_SHEET", BINARY.parent / "examples" / "rapier_sheet"))
# The peers start hanging, so that a short run shows their stretch under the full load.
PEER_SECONDS = 0.2
# Of MuJoCo's edges. At 0.9999, with a time constant of two steps, it blows up.
IMPEDANCE = 0.999

# A setting's name, the stretch that it leaves, and the seconds that it takes for each simulated second.
Trial = tuple[str, float, float]


def cost(scene: Path, seconds: float) -> float:
    """Processor seconds for each simulated second, loading included."""
    return best(lambda: cpu_seconds([BINARY, "run", scene, "--for", f"{seconds}s"]), 3) / seconds


def write_sheet(scratch: Path, points: int, keys: str, physics: str = "") -> Path:
    scene = scratch / "sheet.yaml"
    cloth = f"{{id: sheet, size: [1, 1], points: [{points}, {points}], mass: 0.3, damping: 3, {keys}}}"
    scene.write_text(f"physics: {{cloths: [{cloth}], {physics}}}\n")
    return scene


def mujoco_trial(step: float) -> Trial:
    import mujoco
    import numpy as np

    spacing = 1 / (POINTS - 1)
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco>
          <option timestep="{step}" solver="CG" tolerance="1e-6" jacobian="sparse">
            <flag contact="disable"/>
          </option>
          <size memory="500M"/>
          <worldbody>
            <flexcomp name="sheet" type="grid" dim="2" count="{POINTS} {POINTS} 1"
                      spacing="{spacing} {spacing} {spacing}" euler="90 0 0" mass="0.3" radius="0.002">
              <edge equality="true" solref="{4 * step} 1" solimp="{IMPEDANCE} {IMPEDANCE} 0.001"/>
              <contact selfcollide="none" contype="0" conaffinity="0"/>
              <pin id="{POINTS - 1} {POINTS * POINTS - 1}"/>
            </flexcomp>
          </worldbody>
        </mujoco>""")
    model.dof_damping[:] = 3 * 0.3 / POINTS**2
    mujoco.set_mju_user_warning(lambda _: None)
    data = mujoco.MjData(model)
    start = time.process_time()
    mujoco.mj_step(model, data, round(PEER_SECONDS / step))
    taken = time.process_time() - start
    at = data.flexvert_xpos.reshape(POINTS, POINTS, 3)
    longest = max(float(np.linalg.norm(np.diff(at, axis=axis), axis=2).max()) for axis in (0, 1))
    # After a blow-up it starts again, which shows in its clock.
    is_stable = abs(data.time - PEER_SECONDS) < step / 2
    return f"{step * 1e3:g} ms steps", longest / spacing - 1 if is_stable else math.inf, taken / PEER_SECONDS


def rapier_trial(step: float) -> Trial:
    command = [str(RAPIER), str(POINTS), str(step), "4", str(PEER_SECONDS)]
    stretch, taken = map(float, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split())
    return f"{step * 1e3:g} ms steps", stretch, taken / step


def cheapest(trial: Callable[[float], Trial]) -> Trial:
    """The longest step that holds the stretch, or else the shortest tried. Both peers miss it at 1 ms."""
    for step in [0.001, 0.0005]:
        result = trial(step)
        if result[1] < MOST_STRETCH:
            break
    return result


def hanging_sheet(scratch: Path) -> Iterator[Row]:
    work, pins = (
        f"A {POINTS} x {POINTS} sheet hung by two corners, 1 s",
        f"pinned: [[0, 0], [{POINTS - 1}, 0]]",
    )
    scene = write_sheet(scratch, POINTS, f"{pins}, rot: [90 deg, 0, 0]")
    ours = cost(scene, 5)
    stretch = run(scene, "--for", "5s", "--watch", "sheet.stretch")["signals"]["sheet.stretch"]
    peers: list[tuple[str, bool, Callable[[float], Trial], str]] = [
        ("MuJoCo", importlib.util.find_spec("mujoco") is not None, mujoco_trial, "pip install mujoco"),
        (
            "Rapier",
            RAPIER.exists(),
            rapier_trial,
            "cargo build --release --examples",
        ),
    ]
    for peer, is_there, trial, how_to_get in peers:
        if not is_there:
            yield Skipped(work, how_to_get)
            continue
        setting, their_stretch, theirs = cheapest(trial)
        yield Ratio(
            work, ours, peer, theirs, 2, f"stretch {stretch:.2%} against {their_stretch:.2%} with {setting}"
        )
    yield Figure(
        "That sheet swinging down from level",
        1 / cost(write_sheet(scratch, POINTS, pins), 3),
        "x real time",
    )


def other_sheets(scratch: Path) -> Iterator[Row]:
    for work, points, keys, physics in [
        ("A 200 x 200 sheet, hanging", 200, "pinned: [[0, 0], [199, 0]], rot: [90 deg, 0, 0]", ""),
        ("A 64 x 64 sheet on the floor", 64, "", "floor: true"),
        (
            "A 21 x 21 sheet falling into a heap",
            21,
            "pos: [0, 1.05, 0], rot: [85 deg, 0, 0.1]",
            "floor: true",
        ),
    ]:
        yield Figure(work, 1 / cost(write_sheet(scratch, points, keys, physics), 1), "x real time")
    for points in (21, 64):
        sheet = f"size: [1, 1], points: [{points}, {points}]"
        scene = scratch / "pile.yaml"
        upper = f"{{id: b, {sheet}, pos: [0.1, 0.05, 0], rot: [0, 0.2, 0]}}"
        scene.write_text(f"physics: {{floor: true, cloths: [{{id: a, {sheet}}}, {upper}]}}\n")
        yield Figure(f"A {points} x {points} sheet dropped on another", 1 / cost(scene, 1), "x real time")


def write_network(scratch: Path, side: int) -> Path:
    """A square of tanks, each joined to the next across and down, fed hot through a moving valve."""
    cells = [(i, j) for j in range(side) for i in range(side)]
    tanks = [
        f"{{id: t{i}_{j}, area: {0.01 + 0.1 * ((7 * i + 3 * j) % 10):.2f}, height: 3, "
        f"level: {0.5 + 0.2 * ((i + 5 * j) % 7):.1f}, loss: 20}}"
        for i, j in cells
    ]
    valves = [
        f"{{id: v{i}_{j}_{di}, from: t{i}_{j}, to: t{i + di}_{j + 1 - di}, kv: {20 + 40 * ((i + j) % 5)}}}"
        for i, j in cells
        for di in (0, 1)
        if i + di < side and j + 1 - di < side
    ]
    valves += [
        "{id: feed, from: mains, to: t0_0, kv: 30, opening: {sine: {offset: 0.5, amplitude: 0.5, hz: 0.02}}}",
        f"{{id: drain, from: t{side - 1}_{side - 1}, kv: 50}}",
    ]
    scene = scratch / "network.yaml"
    scene.write_text(
        "process:\n  step_dt_ms: 100\n  supplies: [{id: mains, pressure: 1 bar, temperature: 70}]\n"
        f"  tanks: [{', '.join(tanks)}]\n  valves: [{', '.join(valves)}]\n"
    )
    return scene


def write_fillers(scratch: Path, count: int) -> Path:
    """A row of nozzles on one main, each over a tank that rides on a body."""
    parts = {
        "bodies": "id: b{n}, kind: static, half: [0.05, 0.05, 0.05], pos: [{n}, 0, 0]",
        "tanks": "id: t{n}, area: 0.01, height: 0.3, on: b{n}",
        "nozzles": "id: n{n}, pos: [{n}, 1, 0]",
        "valves": "id: v{n}, from: mains, to: n{n}, kv: 0.01",
    }
    bodies, *process = (
        f"  {key}:\n" + "".join(f"    - {{{keys.format(n=n)}}}\n" for n in range(count))
        for key, keys in parts.items()
    )
    scene = scratch / "fillers.yaml"
    scene.write_text(
        f"physics:\n{bodies}process:\n  supplies: [{{id: mains, pressure: 1 bar}}]\n{''.join(process)}"
    )
    return scene


def measure(scratch: Path) -> Iterator[Row]:
    cradle = ROOT / "examples" / "newtons-cradle" / "cradle.yaml"
    yield Figure("Newton's cradle, five steel balls", 1 / cost(cradle, 100), "x real time", 100)
    yield Figure(
        "100 tanks, 182 valves, 100 ms steps",
        1 / cost(write_network(scratch, 10), 3600),
        "x real time",
        2000,
    )
    yield Figure("1,024 tanks, 1,986 valves", 1 / cost(write_network(scratch, 32), 3600), "x real time")
    for count in (100, 1000):
        yield Figure(
            f"{count:,} nozzles over tanks", 1 / cost(write_fillers(scratch, count), 2), "x real time"
        )
    yield from other_sheets(scratch)
    yield from hanging_sheet(scratch)
