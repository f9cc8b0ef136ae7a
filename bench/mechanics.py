"""Rigid physics beside MuJoCo and Rapier: the same bodies and the same step on both sides."""

import importlib
import importlib.util
import json
import math
import random
import subprocess
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any

from bench.harness import BINARY, ROOT, Figure, Ratio, Row, Skipped, best, run, stepping_seconds

# The pushers take turns. With a stroke of 80 scans each shoves both boxes across, and nothing ever rests.
PUSHERS_PROGRAM = """
VAR_GLOBAL push_left, push_right, touching, left_side : BOOL; x : REAL; END_VAR
PROGRAM Shuttle
VAR scan : DINT; END_VAR
    push_left := scan < STROKE;
    push_right := scan >= 160 AND scan < 160 + STROKE;
    scan := (scan + 1) MOD 320;
END_PROGRAM
"""
PUSHERS = """
tasks: [{name: Main, scan_time_ms: 10, programs: [shuttle.st]}]
physics:
  bodies:
    - {id: ground, kind: static, half: [10, 0.5, 10], pos: [0, -0.5, 0]}
    - {id: boxL, half: [0.25, 0.25, 0.25], pos: [-0.8, 0.25, 0]}
    - {id: boxR, half: [0.25, 0.25, 0.25], pos: [0.8, 0.25, 0]}
  actuators:
    - {id: left, half: [0.25, 0.24, 0.25], pos: [-1.6, 0.25, 0], on_tag: push_left, velocity: [1.5, 0, 0],
       returns: true}
    - {id: right, half: [0.25, 0.24, 0.25], pos: [1.6, 0.25, 0], on_tag: push_right, velocity: [-1.5, 0, 0],
       returns: true}
  contacts: [{tag: touching, a: boxL, b: boxR}]
  sensors: [{tag: left_side, body: boxL, min: [-2, 0, -1], max: [-0.3, 1, 1]}]
  poses: [{body: boxL, x_tag: x}]
"""
PUSHERS_MUJOCO = """
<mujoco><option timestep="0.01" integrator="implicitfast"/>
<default><geom type="box" size=".25 .25 .25" mass="1" friction="0.5"/></default>
<worldbody><geom type="plane" size="10 10 1"/>
<body pos="-.8 0 .25"><freejoint/><geom/></body><body pos=".8 0 .25"><freejoint/><geom/></body>
<body pos="-1.6 0 .25"><joint name="l" type="slide" axis="1 0 0"/><geom size=".25 .25 .24" mass="100"/></body>
<body pos="1.6 0 .25"><joint name="r" type="slide" axis="-1 0 0"/><geom size=".25 .25 .24" mass="100"/></body>
</worldbody><actuator><velocity joint="l" kv="1e5"/><velocity joint="r" kv="1e5"/></actuator></mujoco>
"""

ROBOT = """
physics:
  floor: true
  friction: 1
  bodies:
    - {id: chassis, half: [0.08, 0.01, 0.05], pos: [-0.03, 0.04, 0], mass: 0.5}
    - {id: caster, on: chassis, radius: 0.015, pos: [-0.06, -0.025, 0], mass: 0.01, friction: 0}
    - {id: left, radius: 0.03, height: 0.025, pos: [0, 0.03, -0.07], rot: [90 deg, 0, 0], mass: 0.03}
    - {id: right, radius: 0.03, height: 0.025, pos: [0, 0.03, 0.07], rot: [90 deg, 0, 0], mass: 0.03}
  constraints:
    - {id: left_axle, type: hinge, body: left, body2: chassis, axis: [0, 0, -1]}
    - {id: right_axle, type: hinge, body: right, body2: chassis, axis: [0, 0, -1]}
  drives:
    - {id: a, joint: left_axle, speed: {sine: {offset: 6, amplitude: 4, hz: 0.2}}, max_effort: 0.02}
    - {id: b, joint: right_axle, speed: {sine: {offset: 6, amplitude: -4, hz: 0.2}}, max_effort: 0.02}
"""
ROBOT_MUJOCO = """
<mujoco><option timestep="0.001" integrator="implicitfast"/>
<default><joint axis="0 1 0"/><velocity kv="0.05" forcerange="-0.02 0.02"/></default>
<worldbody><geom type="plane" size="100 100 1"/><body pos="-.03 0 .04"><freejoint/>
<geom type="box" size=".08 .05 .01" mass=".5"/>
<geom size=".015" pos="-.06 0 -.025" mass=".01" condim="1" priority="1"/>
<body pos=".03 .07 -.01"><joint name="l"/>
<geom type="cylinder" size=".03 .0125" zaxis="0 1 0" mass=".03"/></body>
<body pos=".03 -.07 -.01"><joint name="r"/>
<geom type="cylinder" size=".03 .0125" zaxis="0 1 0" mass=".03"/></body>
</body></worldbody><actuator><velocity joint="l"/><velocity joint="r"/></actuator></mujoco>
"""

# It keeps its speed, on a floor without friction.
PUCK = "{id: puck, half: [0.1, 0.05, 0.1], pos: [0, 0.05, -50], spin: [0, 1, 0], friction: 0}"


def mujoco_step(xml: str, controls: Callable[[int], Sequence[float]], chunks: int, steps: int) -> float:
    """Seconds for one step. Python is entered only between chunks of steps, to change the controls."""
    mujoco: Any = importlib.import_module("mujoco")
    model = mujoco.MjModel.from_xml_string(xml)

    def once() -> float:
        data, start = mujoco.MjData(model), process_time()
        for chunk in range(chunks):
            data.ctrl[:] = controls(chunk)
            mujoco.mj_step(model, data, nstep=steps)
        return (process_time() - start) / (chunks * steps)

    return best(once)


def pusher_speeds(stroke_scans: int, chunk: int) -> list[float]:
    """What the program asks for, ten scans at a time."""
    since = [10 * chunk, 10 * chunk - 160]
    return [1.5 * ((0 <= t < stroke_scans) - (stroke_scans <= t < 2 * stroke_scans)) for t in since]


def robot_speeds(chunk: int) -> tuple[float, float]:
    swing = 4 * math.sin(2 * math.pi * 0.2 * 0.05 * chunk)
    return 6 + swing, 6 - swing


def write(folder: Path, name: str, text: str) -> Path:
    (folder / name).write_text(text)
    return folder / name


def on_the_floor(bodies: Sequence[str], step_ms: int) -> str:
    listed = "".join(f"    - {body}\n" for body in bodies)
    return f"physics:\n  floor: true\n  step_dt_ms: {step_ms}\n  bodies:\n{listed}"


def beside_mujoco(scratch: Path) -> Iterator[Row]:
    if importlib.util.find_spec("mujoco") is None:
        yield Skipped("Two pushers, and a two-wheeled robot", "pip install mujoco")
        return
    scene = write(scratch, "pushers.yaml", PUSHERS)
    for work, scans in [("one box each, and a rest", 30), ("shoving both boxes to and fro", 80)]:
        write(scratch, "shuttle.st", PUSHERS_PROGRAM.replace("STROKE", str(scans)))
        ours = stepping_seconds(scene, "--for", "3200ms", repeats=30) / 320
        theirs = mujoco_step(PUSHERS_MUJOCO, partial(pusher_speeds, scans), 32, 10)
        yield Ratio(f"Two pushers, {work}: a whole 10 ms tick", ours, "MuJoCo", theirs, 2, "its step alone")
    ours = stepping_seconds(write(scratch, "robot.yaml", ROBOT), "--for", "5s", repeats=30) / 5000
    theirs = mujoco_step(ROBOT_MUJOCO, robot_speeds, 100, 50)
    yield Ratio("Two-wheeled robot, a 1 ms step", ours, "MuJoCo", theirs, 2)


def beside_rapier() -> Iterator[Row]:
    example = BINARY.parent / "examples" / "bin"
    if not example.is_file():
        build = ["cargo", "build", "--quiet", "--release", "--workspace", "--example", "bin"]
        subprocess.run(build, cwd=ROOT, check=True)
    for boxes, step_ms in [(1000, 1), (1000, 4), (1000, 10), (100, 4)]:
        printed = subprocess.run(
            [example, str(boxes), str(step_ms)], stdout=subprocess.PIPE, check=True
        ).stdout
        ours, theirs = (json.loads(line) for line in printed.splitlines())
        depths = [f"{1e3 * side[key]:.1f}" for key in ("deepest_m", "at_end_m") for side in (ours, theirs)]
        note = "deepest overlap {} against {} mm, at the end {} against {}".format(*depths)
        work = f"{boxes:,} boxes into a bin, a {step_ms} ms step"
        yield Ratio(work, ours["step_s"], "Rapier", theirs["step_s"], 2, note)


def overheads(scratch: Path) -> Iterator[Row]:
    def box(index: int, pos: Sequence[float], rot: Sequence[float]) -> str:
        return f"{{id: box{index}, half: [0.07, 0.05, 0.06], pos: {list(pos)}, rot: {list(rot)}}}"

    turns = random.Random(1)
    places = [(0.22 * (i % 10), 0.2 + 0.22 * (i // 100), 0.22 * (i // 10 % 10)) for i in range(1000)]
    falling = [box(i, pos, [turns.uniform(-2, 2) for _ in range(3)]) for i, pos in enumerate(places)]
    tags = "  contacts: [{tag: touching, a: box0, b: box100}]\n  poses: [{body: box0, x_tag: x}]\n"
    tags += "  sensors: [{tag: left_side, min: [0, 0, 0], max: [0.5, 0.5, 0.5]}]\n"
    task = "tasks: [{name: Main, scan_time_ms: 10, programs: [shuttle.st]}]\n"
    write(scratch, "shuttle.st", PUSHERS_PROGRAM.replace("STROKE", "30"))
    scene = write(scratch, "falling.yaml", task + on_the_floor(falling, 10) + tags)
    outside = best(lambda: 100 / run(scene, "--for", "1500ms")["profile"]["mechanics"] - 100, 3)
    yield Figure("1,000 awake boxes: the rest of a tick, against the physics step", outside, "%", at_most=5)

    def steady_step(name: str, bodies: Sequence[str]) -> float:
        """Leaves out the first second, in which bodies settle."""
        scene = write(scratch, name, on_the_floor(bodies, 10))
        return (stepping_seconds(scene, "--for", "1001s") - stepping_seconds(scene, "--for", "1s")) / 100_000

    resting = [box(i, (0.3 * (i % 100), 0.05, 0.3 * (i // 100)), (0, 0, 0)) for i in range(10_000)]
    alone, beside = steady_step("alone.yaml", [PUCK]), steady_step("beside.yaml", [PUCK, *resting])
    yield Figure("One moving box, a tick", 1e6 * alone, "µs")
    yield Figure("The same beside 10,000 boxes at rest", 1e6 * beside, "µs")


def measure(scratch: Path) -> Iterator[Row]:
    yield from beside_mujoco(scratch)
    yield from overheads(scratch)
    yield from beside_rapier()
