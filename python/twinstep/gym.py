"""A scene as a Gymnasium environment."""

from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any

import gymnasium
import numpy
from numpy.typing import NDArray

from twinstep._params import Params
from twinstep._simulation import Simulation

Vector = NDArray[numpy.float64]
Bounds = Mapping[str, tuple[float, float]]


def box(bounds: Bounds) -> gymnasium.spaces.Box[Any]:
    low, high = numpy.array(list(bounds.values()), dtype=numpy.float64).T
    return gymnasium.spaces.Box(low, high, dtype=numpy.float64)


class MachineEnv(gymnasium.Env[Vector, Vector]):
    """`actions` and `observations` map signals to their bounds, to which both are clipped.

    An action on a BOOL is true above 0.5, and one on an integer is rounded. An episode is truncated at
    the scene's `for`. `params` may be a function that draws each episode's from the seeded generator.
    """

    def __init__(
        self,
        scene: str | PathLike[str],
        *,
        actions: Bounds,
        observations: Bounds,
        reward: Callable[[Simulation], float],
        terminated: Callable[[Simulation], bool] = lambda _: False,
        period: float | str | None = None,
        params: Params | Callable[[numpy.random.Generator], Params] | None = None,
    ) -> None:
        self.action_space = self._action_box = box(actions)
        self.observation_space = self._observation_box = box(observations)
        self._scene, self._params = scene, params
        self._observed, self._reward, self._terminated = list(observations), reward, terminated
        self.simulation = self._load()
        self._ticks = 1 if period is None else self.simulation.ticks_in_period(period)
        casts: dict[type, Callable[[float], object]] = {bool: lambda x: x > 0.5, int: round}
        self._acted = [(name, casts.get(type(self.simulation[name]), float)) for name in actions]

    def _load(self) -> Simulation:
        return Simulation(
            self._scene, self._params(self.np_random) if callable(self._params) else self._params
        )

    def _observe(self) -> Vector:
        values = numpy.array([self.simulation[name] for name in self._observed], dtype=numpy.float64)
        return values.clip(self._observation_box.low, self._observation_box.high)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        super().reset(seed=seed)
        if callable(self._params):
            self.simulation = self._load()
        else:
            self.simulation.reset(cold=True)
        return self._observe(), {}

    def step(self, action: Vector) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        simulation = self.simulation
        clipped = numpy.clip(action, self._action_box.low, self._action_box.high).tolist()
        for (name, cast), value in zip(self._acted, clipped, strict=True):
            simulation[name] = cast(value)
        simulation.step(self._ticks)
        truncated = simulation.time >= simulation.duration
        return (
            self._observe(),
            float(self._reward(simulation)),
            bool(self._terminated(simulation)),
            truncated,
            {},
        )
