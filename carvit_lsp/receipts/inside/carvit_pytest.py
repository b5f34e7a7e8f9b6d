"""A pytest plugin that records each test's outcome, and marks which part of the output is pytest's."""

from __future__ import annotations

import json
import os
import sys
from typing import Any

_RECORD = os.path.join(os.path.dirname(os.path.dirname(__file__)), "records", "tests")
_outcomes: dict[str, str] = {}
_streams = [os.dup(1), os.dup(2)]

# A pytest that a test starts, or a worker of xdist, is part of this one.
os.environ["CARVIT_IN_PYTEST"] = "1"
os.environ["PYTEST_PLUGINS"] = ",".join(n for n in os.environ.get("PYTEST_PLUGINS", "").split(",") if n != __name__)


def _mark(mark: bytes) -> None:
    sys.stdout.flush()
    for stream in _streams:
        os.write(stream, mark)


def pytest_collectreport(report: Any) -> None:
    if not report.passed:
        _outcomes[report.nodeid] = "error" if report.failed else "skipped"


def pytest_runtest_logreport(report: Any) -> None:
    outcome = "error" if report.failed and report.when != "call" else report.outcome
    if hasattr(report, "wasxfail"):
        outcome = "xpassed" if report.passed else "xfailed"
    if (report.when == "call" or not report.passed) and _outcomes.get(report.nodeid) not in ("failed", "error"):
        _outcomes[report.nodeid] = outcome


def pytest_unconfigure() -> None:
    with open(_RECORD, "a") as record:
        record.write(json.dumps(_outcomes) + "\n")
    _mark(b"\x1e</pytest>\x1e")


_mark(b"\x1e<pytest>\x1e")
