"""Python values as the text that `--param` takes."""

import json
from collections.abc import Mapping
from os import PathLike, fspath
from typing import Any

Params = Mapping[str, object]


def as_text(value: object) -> str:
    """A str goes as it is, so that it may carry a unit; JSON is YAML for the rest."""
    if isinstance(value, str | PathLike):
        return str(fspath(value))
    return json.dumps(value, default=from_numpy)


def from_numpy(value: Any) -> object:
    if not hasattr(value, "tolist"):
        raise TypeError(f"a parameter cannot be a {type(value).__name__}")
    return value.tolist()


def as_pairs(params: Params | None) -> list[tuple[str, str]]:
    return [(name, as_text(value)) for name, value in (params or {}).items()]
