"""The proposals that need no model: a rule's own rewrite, and ruff's fix."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..analysis.module import ParseError
from ..core.result import Via
from ..rules import Task, rule_for
from ..rules.record import Rewrite, Splices


class Draft(NamedTuple):
    """A proposal as edits of the old text, so that many can be joined in one patch."""

    via: Via
    splices: Splices


def drafts(task: Task) -> Iterator[Draft]:
    """In order of preference. The caller adds each one's verdict to `task.refused` before it asks for the next."""
    finding, rule = task.finding, rule_for(task.finding.code)
    yield from _written(rule.rewrite, task)
    if finding.ruff_fix and not (finding.is_unused_binding and task.refused):
        yield Draft("ruff", finding.ruff_fix)
    yield from _written(rule.fallback, task)


def _written(rewrite: Rewrite | None, task: Task) -> Iterator[Draft]:
    with suppress(ParseError, RecursionError):  # The code is written in a way that the rewrite cannot take apart.
        yield from (Draft("rules", splices) for splices in (rewrite(task) if rewrite else ()))
