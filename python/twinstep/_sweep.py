"""Sweeps, on this machine's cores or on a Dask cluster."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from twinstep import _native
from twinstep._params import as_text

if TYPE_CHECKING:
    import pandas

# Enough to keep a large cluster busy, few enough for its scheduler.
MAX_TASKS = 2000


@dataclass(frozen=True)
class SweepResults:
    """A row for each run."""

    csv: bytes
    """The same bytes that `twinstep sweep` writes."""

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        return pandas.read_csv(io.BytesIO(self.csv), index_col="run", dtype={"hash": str})


@dataclass(frozen=True)
class Plan:
    """All that a worker needs to make any run."""

    scene: str
    params: tuple[tuple[str, str], ...]
    stats: tuple[str, ...]
    draws: int | None
    seed: int
    duration: float | str | None
    call: str
    """Differs for each call of `sweep`, so that nothing is cached across an edit of the scene."""


@lru_cache(maxsize=4)
def load(plan: Plan) -> _native.Sweep:
    return _native.Sweep(
        plan.scene, list(plan.params), list(plan.stats), plan.draws, plan.seed, plan.duration
    )


def run_batch(plan: Plan, runs: range) -> list[list[str]]:
    return [load(plan).run(index) for index in runs]


def sweep(
    scene: str | os.PathLike[str],
    params: Mapping[str, str | Iterable[object]],
    *,
    stats: Iterable[str] = (),
    draws: int | None = None,
    seed: int = 1,
    duration: float | str | None = None,
    client: Any = None,
) -> SweepResults:
    """One run for each combination of `params`, whose values are a list or the text that `--param` takes.

    With a `dask.distributed.Client` the runs go to its workers, which need the scene at the same path.
    """
    axes = tuple(
        (name, values if isinstance(values, str) else ",".join(map(as_text, values)))
        for name, values in params.items()
    )
    plan = Plan(os.path.abspath(scene), axes, tuple(stats), draws, seed, duration, uuid4().hex)
    whole = load(plan)
    size = -(-len(whole) // MAX_TASKS)
    batches = [range(first, min(first + size, len(whole))) for first in range(0, len(whole), size)]
    if client is None:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            done = list(pool.map(partial(run_batch, plan), batches))
    else:
        done = client.gather(client.map(partial(run_batch, plan), batches))
    return SweepResults(whole.to_csv([row for batch in done for row in batch]))
