"""The `verdict` of `carvit/status`."""

from collections.abc import Sequence

from ..errors import printable
from ..result import Result
from ..source import Source, unified_diff
from .documents import Document, finding_id


def of_result(document: Document, result: Result) -> dict[str, object]:
    """A rejected patch is in `diff` to be looked at, and never in `after`."""
    finding, best = result.finding, result.best
    return {
        "uri": document.uri,
        "code": finding.code if finding else None,
        "line": finding.line if finding else None,
        "finding": finding_id(Source(result.before), finding) if finding else None,
        "status": result.status,
        "guard": result.guard,
        "note": printable(result.note),
        "via": best.via if best else None,
        "attempts": [_attempt(a.via, a.verdict.verdict, a.verdict.guard, a.verdict.note) for a in result.attempts],
        "diff": diff(document, result.before, best.after if best else None),
        "before": document.readable(result.before),
        "after": result.after and document.readable(result.after),
    }


def of_batch(document: Document, before: str, after: str, results: Sequence[Result]) -> dict[str, object] | None:
    """One verdict for the fixes of a whole text, with each finding's best attempt. None if nothing was judged."""
    judged = [(result, result.best.via) for result in results if result.best]
    if not judged:
        return None
    first, via = min(judged, key=lambda item: (item[0].status != "accepted", item[0].status != "review"))
    return {
        "uri": document.uri,
        "code": None,
        "line": None,
        "finding": None,
        "status": first.status,
        "guard": first.guard,
        "note": printable(first.note),
        "via": via,
        "attempts": [_attempt(via, result.status, result.guard, result.note) for result, via in judged],
        "diff": diff(document, before, after),
        "before": document.readable(before),
        "after": document.readable(after) if after != before else None,
    }


def _attempt(via: str, verdict: str, guard: str | None, note: str) -> dict[str, object]:
    return {"via": via, "verdict": verdict, "guard": guard, "note": printable(note)}


def diff(document: Document, before: str, after: str | None) -> str | None:
    name = printable(document.path.name) if document.path else "untitled"
    return (
        None
        if after is None or after == before
        else unified_diff(document.readable(before), document.readable(after), name)
    )
