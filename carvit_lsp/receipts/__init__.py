"""Runs a command on a throw-away copy of the project, in a sandbox, and compares runs."""

from .process import Finished, run_process
from .runner import Runner
from .sameness import difference
from .verifier import Verifier

__all__ = ["Finished", "Runner", "Verifier", "difference", "run_process"]
