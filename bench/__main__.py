"""Prints each figure beside its peer's, as a Markdown table. Build first: cargo build --release."""

import argparse
import importlib
import pkgutil
import tempfile
from pathlib import Path

from bench.harness import BINARY


def main() -> None:
    """An area is a module of this package with `measure(scratch: Path) -> Iterator[Row]`."""
    modules = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    areas = [name for name in modules if name not in {"__main__", "harness"}]
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"any of {', '.join(areas)} (default: all)")
    chosen = parser.parse_args().areas or areas
    if unknown := [area for area in chosen if area not in areas]:
        parser.error(f"no area named {unknown[0]}: choose from {', '.join(areas)}")
    if not BINARY.is_file():
        parser.error(f"no binary at {BINARY}: run cargo build --release, or set TWINSTEP")
    print("| Work | twinstep | Peer | Ratio | Goal | Note |\n|---|---|---|---|---|---|")
    for area in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            for row in importlib.import_module(f"bench.{area}").measure(Path(scratch)):
                print(f"| {' | '.join(row.cells())} |", flush=True)


main()
