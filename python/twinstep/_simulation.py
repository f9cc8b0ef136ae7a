"""A running machine, and traces of it."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

from twinstep import _native
from twinstep._params import Params, as_pairs

if TYPE_CHECKING:
    import pandas
    from numpy.typing import NDArray


class Trace(dict[str, "NDArray[Any]"]):
    """A NumPy array for `"time"` and for each signal."""

    def to_pandas(self) -> pandas.DataFrame:
        """A column for each signal, indexed by time in seconds."""
        import pandas

        return pandas.DataFrame(self).set_index("time")


class Simulation(_native.Simulation):
    """One run of a scene. A time is a number of seconds, or text such as `"10ms"`.

    With `record`, the run and every write to it go to a file that `twinstep replay` repeats.
    """

    def __new__(
        cls,
        scene: str | PathLike[str],
        params: Params | None = None,
        *,
        record: str | PathLike[str] | None = None,
    ) -> Self:
        simulation = super().__new__(cls, scene, as_pairs(params), record)
        for warning in simulation.warnings:
            warnings.warn(warning, stacklevel=2)
        return simulation

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(
        self,
        duration: float | str | None = None,
        *,
        controller: Callable[[Self], object] | None = None,
        period: float | str | None = None,
    ) -> None:
        """Runs for `duration`, or to the scene's `for`.

        `controller` is called before each `period` (default: each tick), as a PLC's scan would be.
        """
        remaining = self._ticks_to_run(duration)
        if controller is None:
            return self.step(remaining)
        stride = 1 if period is None else self.ticks_in_period(period)
        for done in range(0, remaining, stride):
            controller(self)
            self.step(min(stride, remaining - done))

    def trace(
        self,
        signals: str | Iterable[str],
        duration: float | str | None = None,
        *,
        every: float | str | None = None,
    ) -> Trace:
        """Runs as `run` does, and samples `signals` from now to the end. `*` matches any text."""
        import numpy

        patterns = [signals] if isinstance(signals, str) else list(signals)
        columns = self._trace(patterns, self._ticks_to_run(duration), every)
        return Trace(
            (name, numpy.array(cells) if kind == "str" else numpy.frombuffer(cells, kind))
            for name, kind, cells in columns
        )

    def _ticks_to_run(self, duration: float | str | None) -> int:
        return (
            max(self.ticks(self.duration) - self.ticks(self.time), 0)
            if duration is None
            else self.ticks(duration)
        )
