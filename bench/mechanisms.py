"""Jointed machines beside MuJoCo: the same bodies, drives and 1 ms step on both sides."""

import importlib.util
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.harness import Ratio, Row, Skipped, stepping_seconds
from bench.mechanics import G, Peer, signal_at, write

SECONDS = 5
# MuJoCo is handed new targets after this many steps.
CHUNK = 50


@dataclass(frozen=True)
class Sine:
    offset: float
    amplitude: float
    hz: float
    phase: float = 0

    def at(self, seconds: float) -> float:
        return self.offset + self.amplitude * math.sin(math.tau * self.hz * seconds + self.phase)


def box(index: int, half: Sequence[float], pos: Sequence[float], mass: float = 1) -> dict[str, Any]:
    return {"id": f"b{index}", "half": half, "pos": pos, "mass": mass}


def hinge(index: int, anchor: Sequence[float], axis: Sequence[float], **keys: Any) -> dict[str, Any]:
    """To the body before it, or to the world."""
    parent = {"body2": f"b{index - 1}"} if index else {}
    return (
        {"id": f"j{index}", "type": "hinge", "body": f"b{index}", "anchor": anchor, "axis": axis}
        | parent
        | keys
    )


def drive(index: int, kind: str, wave: Sine, effort: float) -> dict[str, Any]:
    return {"id": f"d{index}", "joint": f"j{index}", kind: {"sine": vars(wave)}, "max_effort": effort}


def scene_of(scratch: Path, **physics: Any) -> Path:
    return write(scratch, "mechanism.yaml", json.dumps({"physics": physics}))


def model(defaults: str, bodies: str, rest: str = "", integrator: str = "implicitfast") -> str:
    """In twinstep's axes, with Y up."""
    option = (
        f'<compiler angle="radian"/><option timestep="0.001" gravity="0 -{G} 0" integrator="{integrator}"/>'
    )
    return f"<mujoco>{option}<default>{defaults}</default><worldbody>{bodies}</worldbody>{rest}</mujoco>"


def driven(defaults: str, bodies: str, kind: str, waves: dict[int, Sine], rest: str = "") -> Peer:
    actuators = "".join(f'<{kind} joint="j{index}"/>' for index in waves)
    xml = model(defaults, bodies, f"{rest}<actuator>{actuators}</actuator>")
    return Peer(xml, CHUNK, lambda chunk: [wave.at((chunk + 1) * CHUNK / 1000) for wave in waves.values()])


def beside(work: str, scene: Path, peer: Peer, note: str) -> Row:
    ours = stepping_seconds(scene, "--for", f"{SECONDS}s", repeats=10) / (1000 * SECONDS)
    return Ratio(work, ours, "MuJoCo", peer.step_seconds(1000 * SECONDS // peer.steps), 2, note)


def at_end(peer: Peer) -> Any:
    return peer.run(1000 * SECONDS // peer.steps)[0]


def lag(scene: Path, peer: Peer, waves: dict[int, Sine], is_speed: bool = False) -> str:
    """Of the drive that is furthest from its target at the end."""
    data, signal, unit = at_end(peer), "velocity" if is_speed else "position", "rad/s" if is_speed else "rad"
    joints = {index: data.joint(f"j{index}") for index in waves}
    theirs = {index: (joint.qvel if is_speed else joint.qpos)[0] for index, joint in joints.items()}
    ours = {index: signal_at(scene, SECONDS, f"j{index}.{signal}") for index in waves}
    errors = [
        max(abs(side[index] - wave.at(SECONDS)) for index, wave in waves.items()) for side in (ours, theirs)
    ]
    return f"drives {errors[0]:.1g} against {errors[1]:.1g} {unit} off"


def chain(scratch: Path, links: int) -> Row:
    """Rods of 0.2 m and 1 kg, let go in a line 30° from the vertical."""
    x, y = 0.2 * math.sin(math.pi / 6), -0.2 * math.cos(math.pi / 6)
    bodies = [
        box(i, [0.01, 0.1, 0.01], [(i + 0.5) * x, (i + 0.5) * y, 0]) | {"rot": [0, 0, "30 deg"]}
        for i in range(links)
    ]
    scene = scene_of(
        scratch, bodies=bodies, constraints=[hinge(i, [i * x, i * y, 0], [0, 0, 1]) for i in range(links)]
    )
    rod = '<joint/><geom type="box" size=".01 .1 .01" pos="0 -.1 0" mass="1"/>'
    nested = (
        f'<body euler="0 0 {math.pi / 6}">{rod}'
        + f'<body pos="0 -.2 0">{rod}' * (links - 1)
        + "</body>" * links
    )
    start, swing = G * y * links**2 / 2, G * (0.2 + y) * links**2 / 2
    peer = Peer(model("", nested, integrator="Euler"), 1000 * SECONDS)
    ends = [signal_at(scene, SECONDS, "physics.energy"), sum(at_end(peer).energy)]
    note = "energy {:.2g} against {:.2g}% off".format(*(100 * abs(end - start) / swing for end in ends))
    return beside(f"A chain of {links} hinged rods", scene, peer, note)


def four_bar(scratch: Path) -> Row:
    halves = [[0.01, 0.05, 0.01], [0.15, 0.01, 0.01], [0.01, 0.1, 0.01]]
    centres, anchors = [[0, 0.05, 0], [0.15, 0.1, 0], [0.3, 0, 0]], [[0.0, 0, 0], [0, 0.1, 0], [0.3, 0.1, 0]]
    closing = {"id": "foot", "type": "hinge", "body": "b2", "anchor": [0.3, -0.1, 0], "axis": [0, 0, 1]}
    wave = Sine(3, 0, 1)
    scene = scene_of(
        scratch,
        bodies=[box(i, halves[i], centres[i]) | {"group": i} for i in range(3)],
        constraints=[*(hinge(i, anchors[i], [0, 0, 1]) for i in range(3)), closing],
        drives=[drive(0, "speed", wave, 20)],
    )
    peer = driven(
        '<geom type="box" mass="1" contype="0"/><velocity kv="20" forcerange="-20 20"/>',
        '<body><joint name="j0"/><geom size=".01 .05 .01" pos="0 .05 0"/>'
        '<body pos="0 .1 0"><joint/><geom size=".15 .01 .01" pos=".15 0 0"/>'
        '<body name="rocker" pos=".3 0 0"><joint/><geom size=".01 .1 .01" pos="0 -.1 0"/>'
        "</body></body></body>",
        "velocity",
        {0: wave},
        '<equality><connect body1="rocker" anchor="0 -.2 0"/></equality>',
    )
    gaps = [signal_at(scene, SECONDS, "foot.error"), math.hypot(*at_end(peer).efc_pos)]
    note = "its loop is {:.1g} against {:.1g} mm open".format(*(1e3 * gap for gap in gaps))
    return beside("A driven four-bar linkage", scene, peer, note)


def arm(scratch: Path) -> Row:
    axes = [[0, 1, 0], [0, 0, 1], [0, 0, 1], [1, 0, 0], [0, 0, 1], [0, 1, 0]]
    waves = {i: Sine(0.3, 0.3, 0.3 + 0.1 * i, -math.pi / 2) for i in range(6)}
    scene = scene_of(
        scratch,
        bodies=[box(i, [0.02, 0.09, 0.02], [0, 0.2 * i + 0.1, 0], 3 - 0.4 * i) for i in waves],
        constraints=[hinge(i, [0, 0.2 * i, 0], axes[i], limits=[-2, 2], friction=0.1) for i in waves],
        drives=[drive(i, "position", wave, 150) for i, wave in waves.items()],
    )
    links = [
        f'<body pos="0 {0.2 * (i > 0)} 0"><joint name="j{i}" axis="{x} {y} {z}"/><geom mass="{3 - 0.4 * i}"/>'
        for i, (x, y, z) in enumerate(axes)
    ]
    defaults = '<joint range="-2 2" frictionloss=".1"/><geom type="box" size=".02 .09 .02" pos="0 .1 0"/>'
    defaults += '<position kp="1000" kv="20" forcerange="-150 150"/>'
    peer = driven(defaults, "".join(links) + "</body>" * 6, "position", waves)
    return beside(
        "A six-axis arm with stops, friction and limited drives", scene, peer, lag(scene, peer, waves)
    )


def on_the_ground(height: float, bodies: str) -> str:
    floor = '<geom type="plane" size="99 99 1" zaxis="0 1 0"/>'
    return f'{floor}<body pos="0 {height} 0"><freejoint/>{bodies}</body>'


def rover(scratch: Path) -> Row:
    places = dict(enumerate(((x, z) for x in (-0.1, 0.1) for z in (-0.12, 0.12)), 1))
    waves = {i: Sine(6, math.copysign(4, z), 0.25) for i, (_, z) in places.items()}
    wheel = {"radius": 0.05, "height": 0.03, "rot": ["90 deg", 0, 0], "mass": 0.1}
    wheels = [{"id": f"b{i}", "pos": [x, 0.05, z]} | wheel for i, (x, z) in places.items()]
    scene = scene_of(
        scratch,
        floor=True,
        friction=0.8,
        bodies=[box(0, [0.15, 0.02, 0.09], [0, 0.06, 0], 2), *wheels],
        constraints=[hinge(i, [x, 0.05, z], [0, 0, -1], body2="b0") for i, (x, z) in places.items()],
        drives=[drive(i, "speed", wave, 0.5) for i, wave in waves.items()],
    )
    tyre = '<geom type="cylinder" size=".05 .015" mass=".1"/>'
    parts = [f'<body pos="{x} -.01 {z}"><joint name="j{i}"/>{tyre}</body>' for i, (x, z) in places.items()]
    peer = driven(
        '<geom friction=".8"/><joint axis="0 0 -1"/><velocity kv="1" forcerange="-.5 .5"/>',
        on_the_ground(0.06, '<geom type="box" size=".15 .02 .09" mass="2"/>' + "".join(parts)),
        "velocity",
        waves,
    )
    return beside("A rover that steers by skidding", scene, peer, lag(scene, peer, waves, is_speed=True))


def snake(scratch: Path) -> Row:
    waves = {i: Sine(0, 0.4, 0.5, 0.7 * i) for i in range(1, 10)}
    scene = scene_of(
        scratch,
        floor=True,
        bodies=[box(i, [0.045, 0.02, 0.02], [0.1 * i, 0.02, 0], 0.2) for i in range(10)],
        constraints=[hinge(i, [0.1 * i - 0.05, 0.02, 0], [0, 1, 0], limits=[-1, 1]) for i in waves],
        drives=[drive(i, "position", wave, 2) for i, wave in waves.items()],
    )
    link = '<geom type="box" size=".045 .02 .02" mass=".2"/>'
    tail = "".join(f'<body pos=".1 0 0"><joint name="j{i}"/>{link}' for i in waves) + "</body>" * 9
    defaults = '<joint axis="0 1 0" pos="-.05 0 0" range="-1 1"/><geom friction=".5"/>'
    defaults += '<position kp="50" kv=".5" forcerange="-2 2"/>'
    peer = driven(defaults, on_the_ground(0.02, link + tail), "position", waves)
    return beside("A snake of ten links that slides on 40 points", scene, peer, lag(scene, peer, waves))


def measure(scratch: Path) -> Iterator[Row]:
    if importlib.util.find_spec("mujoco") is None:
        yield Skipped("Chains, a linkage, an arm, a rover and a snake", "pip install mujoco")
        return
    yield from (chain(scratch, links) for links in (2, 16, 48))
    yield from (machine(scratch) for machine in (four_bar, arm, rover, snake))
