"""Rigid physics beside MuJoCo and Rapier: the same bodies and the same step on both sides."""

import importlib
import importlib.util
import itertools
import json
import math
import random
import struct
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any

from bench.harness import (
    BINARY,
    Figure,
    Ratio,
    Row,
    Skipped,
    best,
    cpu_seconds,
    digits,
    run,
    stepping_seconds,
)

G = 9.81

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


@dataclass(frozen=True)
class Peer:
    """A MuJoCo model, and its controls for each chunk of steps. Python is entered only between chunks."""

    xml: str
    steps: int
    controls: Callable[[int], Sequence[float]] = lambda _: []

    def run(self, chunks: int) -> tuple[Any, float]:
        """Its data at the end, and the seconds for one step."""
        mujoco: Any = importlib.import_module("mujoco")
        model = mujoco.MjModel.from_xml_string(self.xml)
        data, start = mujoco.MjData(model), process_time()
        for chunk in range(chunks):
            data.ctrl[:] = self.controls(chunk)
            mujoco.mj_step(model, data, nstep=self.steps)
        seconds = (process_time() - start) / max(chunks * self.steps, 1)
        model.opt.enableflags |= mujoco.mjtEnableBit.mjENBL_ENERGY.value
        mujoco.mj_forward(model, data)
        return data, seconds

    def step_seconds(self, chunks: int) -> float:
        return best(lambda: self.run(chunks)[1])


def signal_at(scene: Path, seconds: float, name: str) -> float:
    return float(run(scene, "--for", f"{seconds}s", "--watch", name)["signals"][name])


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


def pushers(scratch: Path) -> Iterator[Row]:
    scene, slide = write(scratch, "pushers.yaml", PUSHERS), 1.5**2 / G
    # Let go, a box slides v² / 2μg. After the long stroke it meets the other 0.2 m on, and shares its speed.
    strokes = [
        ("one box each, and a rest", 30, -0.65 + slide),
        ("shoving both boxes to and fro", 80, 0.3 + (slide - 0.2) / 4),
    ]
    for work, scans, exact in strokes:
        write(scratch, "shuttle.st", PUSHERS_PROGRAM.replace("STROKE", str(scans)))
        ours = stepping_seconds(scene, "--for", "3200ms", repeats=30) / 320
        peer = Peer(PUSHERS_MUJOCO, 10, partial(pusher_speeds, scans))
        errors = [1e3 * abs(x - exact) for x in (signal_at(scene, 1.6, "boxL.x"), peer.run(16)[0].qpos[0])]
        note = "its step alone; the box stops {} against {} mm off".format(*map(digits, errors))
        yield Ratio(
            f"Two pushers, {work}: a whole 10 ms tick", ours, "MuJoCo", peer.step_seconds(32), 2, note
        )


def robot(scratch: Path) -> Row:
    scene, peer = write(scratch, "robot.yaml", ROBOT), Peer(ROBOT_MUJOCO, 50, robot_speeds)
    ours = stepping_seconds(scene, "--for", "5s", repeats=30) / 5000
    # r / track times the integral of the wheels' difference in speed, over half a period.
    exact, (w, *_, z) = 0.03 / 0.14 * 16 / (math.tau * 0.2), peer.run(50)[0].qpos[3:7]
    turns = [abs(signal_at(scene, 2.5, "chassis.heading")), abs(2 * math.atan2(z, w))]
    note = "its turn is {:.2g} against {:.2g}% off".format(*(100 * abs(turn / exact - 1) for turn in turns))
    return Ratio("Two-wheeled robot, a 1 ms step", ours, "MuJoCo", peer.step_seconds(100), 2, note)


def beside_mujoco(scratch: Path) -> Iterator[Row]:
    if importlib.util.find_spec("mujoco") is None:
        yield Skipped("Two pushers, and a two-wheeled robot", "pip install mujoco")
        return
    yield from pushers(scratch)
    yield robot(scratch)


def beside_rapier() -> Iterator[Row]:
    example = BINARY.parent / "examples" / "bin"
    if not example.is_file():
        yield Skipped("Heaps of boxes", "cargo build --release --examples")
        return
    places = {"bin": "into a bin", "paddle": "stirred by a hinged paddle", "drum": "in a hinged drum"}
    bins = [("bin", 1000, 1), ("bin", 1000, 4), ("bin", 1000, 10), ("bin", 100, 4)]
    for kind, boxes, step_ms in [*bins, ("paddle", 300, 4), ("drum", 300, 4)]:
        printed = subprocess.run(
            [example, kind, str(boxes), str(step_ms)], stdout=subprocess.PIPE, check=True
        ).stdout
        ours, theirs = (json.loads(line) for line in printed.splitlines())
        depths = [f"{1e3 * side[key]:.1f}" for key in ("deepest_m", "at_end_m") for side in (ours, theirs)]
        note = "deepest overlap {} against {} mm, at the end {} against {}".format(*depths)
        work = f"{boxes:,} boxes {places[kind]}, a {step_ms} ms step"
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
    for count in (2_000, 20_000):
        pucks = [
            PUCK.replace("puck", f"p{i}").replace("[0, 0.05, -50]", f"[{i % 150}, 0.05, {i // 150}]")
            for i in range(count)
        ]
        seconds = stepping_seconds(
            write(scratch, "pucks.yaml", on_the_floor(pucks, 10)), "--for", "1s", repeats=2
        )
        yield Figure(f"{count:,} boxes that spin apart, a tick for each", 1e4 * seconds / count, "µs")


def mesh_loads(scratch: Path) -> Iterator[Row]:
    """A ring of 180,000 triangles on a dynamic body, with an empty cache and then with what that left."""

    def at(i: int, j: int) -> list[float]:
        round_ring, round_tube = math.tau * (i % 300) / 300, math.tau * (j % 300) / 300
        radius = 0.1 + 0.03 * math.cos(round_tube)
        return [radius * math.cos(round_ring), 0.03 * math.sin(round_tube), radius * math.sin(round_ring)]

    triangles = [
        struct.pack("<12x9f2x", *at(i, j), *at(i + 1, j + k), *at(i + 1 - k, j + 1))
        for i, j, k in itertools.product(range(300), range(300), range(2))
    ]
    (scratch / "ring.stl").write_bytes(struct.pack("<80xI", len(triangles)) + b"".join(triangles))
    scene = write(scratch, "ring.yaml", "physics: {bodies: [{id: ring, mesh: ring.stl}]}")
    command = [
        "env",
        f"XDG_CACHE_HOME={scratch.resolve() / 'cache'}",
        str(BINARY),
        "run",
        str(scene),
        "--for",
        "1ms",
    ]
    for load in ("first", "second"):
        yield Figure(f"A moving mesh of 180,000 triangles, the {load} run", 1e3 * cpu_seconds(command), "ms")


def measure(scratch: Path) -> Iterator[Row]:
    yield from beside_mujoco(scratch)
    yield from overheads(scratch)
    yield from mesh_loads(scratch)
    yield from beside_rapier()
