"""These tests drive the built binary and the installed package, with real clients."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def binary():
    return os.environ.get("TWINSTEP", str(ROOT / "target" / "release" / "twinstep"))


@pytest.fixture
def cli(binary):
    return lambda *arguments: subprocess.run(
        [binary, *map(str, arguments)], capture_output=True, text=True, timeout=120
    )


@pytest.fixture
def cell(tmp_path):
    return Path(shutil.copytree(ROOT / "examples" / "two-pushers", tmp_path / "cell")) / "cell.yaml"


@pytest.fixture
def heater(tmp_path):
    """No program: 1 kW warms 1 kJ/K by one kelvin a second while `power` is 1000."""
    scene = tmp_path / "heater.yaml"
    scene.write_text(
        "params: {start: 20}\nfor: 2s\n"
        'process: {masses: [{id: block, capacity: 1000, temperature: "${start}", heat: power}]}\n'
        "inputs: [{at: 0, set: {spare: 0}}, {at: 1h, set: {power: 0}}]\nlinks: [{from: spare, to: copy}]\n"
    )
    return scene
