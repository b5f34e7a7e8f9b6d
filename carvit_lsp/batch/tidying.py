"""What a text needs once it has been fixed: no import that the fixes have left unused, and the layout that it had."""

import ast
from collections.abc import Callable, Sequence

from ..analysis.module import Module
from ..analysis.parsed import parsed
from ..analysis.snapshot import Snapshot
from ..core.finding import Finding, changed_lines
from ..core.result import Result
from ..core.source import Source
from ..fixer.fixer import Fixer
from ..guards.facts import Facts
from ..project.questions import digest_of
from ..rules import all_rules
from .batch import Batch, Memory, Round, Share

PlayRound = Callable[[Fixer, Batch], Round]


def tidied(
    fixer: Fixer, memory: Memory, snapshot: Snapshot, in_hand: Sequence[Finding], facts: Facts, play: PlayRound
) -> tuple[list[Share], Snapshot] | None:
    """The next such patch, if there is one. Its shares are not counted as fixes. `in_hand` are left to the caller."""
    if memory.first in (None, snapshot.source.text):
        return None
    found = _without_orphans(fixer, memory, snapshot, in_hand, play) or _formatted(fixer, memory, snapshot, facts)
    if not found or not found[0].after:
        return None
    (result, *_), after = found, found[0].after
    share = Share(changed_lines(snapshot.source, Source(after)), [result], is_tidying=True)
    return [share], fixer.check(snapshot.path, after)


def _without_orphans(
    fixer: Fixer, memory: Memory, snapshot: Snapshot, in_hand: Sequence[Finding], play: PlayRound
) -> list[Result]:
    unread = _unread_imports(snapshot.module)
    if not (orphans := unread and unread - _unread_imports(parsed(Source(memory.first or "")))):
        return []
    wider = fixer.also_selecting(tuple(code for rule in all_rules() if rule.tidies for code in rule.codes))
    seen = wider.check(snapshot.path, snapshot.source.text)
    bindings = {finding: seen.module.binding_flagged_by(finding) for finding in set(seen.findings) - set(in_hand)}
    wanted = {finding for finding, binding in bindings.items() if binding and binding.name in orphans}
    played = play(wider, Batch(seen, wanted=wanted.__contains__)) if wanted else None
    results = [result for share in played.shares for result in share.results] if played else []
    return (
        results if all(result.best and "mark-export" not in result.best.verdict.rewrites for result in results) else []
    )


def _formatted(fixer: Fixer, memory: Memory, snapshot: Snapshot, facts: Facts) -> list[Result]:
    source, first = snapshot.source, memory.first or ""
    if memory.formatted == digest_of(source.text):
        return []
    text = fixer.ruff.format(source, snapshot.path, honour_excludes=True)
    if text == source.text or fixer.ruff.format(Source(first), snapshot.path) != first:
        return []
    memory.formatted, result = digest_of(text), fixer.formatted_as(snapshot, text, facts)
    return [result] if result.status == "accepted" else []


def _unread_imports(module: Module) -> set[str]:
    bindings = filter(None, map(module.scopes.binding_at.get, module.nodes(ast.alias)))
    return {binding.name for binding in bindings if not binding.scope.reads.get(binding.name)}
