"""A scene's own tests, from Python."""

from dataclasses import dataclass
from os import PathLike

from twinstep import _native
from twinstep._params import Params, as_pairs


@dataclass(frozen=True)
class Outcome:
    """How one entry of `tests:` went."""

    name: str
    failure: str | None
    """What `twinstep test` prints for it, unless it passed."""

    @property
    def passed(self) -> bool:
        return self.failure is None


def run_tests(scene: str | PathLike[str], params: Params | None = None) -> list[Outcome]:
    """Runs the `tests:` of a scene."""
    return [Outcome(name, failure) for name, failure in _native.run_tests(scene, as_pairs(params))]
