"""Runs real control code, the circuit and the mechanics in lockstep. See docs/python.md."""

from twinstep._native import Fault, SceneError, SignalError, Snapshot
from twinstep._simulation import Simulation, Trace
from twinstep._sweep import SweepResults, sweep
from twinstep._testing import Outcome, run_tests

__all__ = [
    "Fault",
    "Outcome",
    "SceneError",
    "SignalError",
    "Simulation",
    "Snapshot",
    "SweepResults",
    "Trace",
    "run_tests",
    "sweep",
]
