"""The stored form of the results for one file.

A batch makes a new version of a file for each fix, so an entry holds the first text, and a splice to each next one.
"""

import json
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.finding import Finding
from ..core.result import Attempt, Result
from .keys import Keys
from .store import Entry, Text

if TYPE_CHECKING:
    from .writer import Journal

CALLER = "caller"
"""The proposer of a change that was handed in to be judged."""


def packed(results: Iterable[Result], journal: "Journal", by_caller: bool) -> list[Entry]:
    """Results that share their attempts, as the names of one import do, become one outcome with several findings."""
    files: dict[Path, dict[object, list[Result]]] = {}
    for result in results:
        if result.attempts:
            key = result.before, result.status, *((a.via, a.after, a.seconds) for a in result.attempts)
            files.setdefault(result.path, {}).setdefault(key, []).append(result)
    return [_entry(path, list(groups.values()), journal, by_caller) for path, groups in files.items()]


def unpacked(first: bytes, details: bytes) -> Iterator[dict[str, Any]]:
    """Each outcome, with its texts as `before` and `after`. Only an accepted one has an `after`."""
    text = first.decode(errors="surrogatepass")
    for outcome in json.loads(zlib.decompress(details)):
        text = _applied(outcome["before"], text)
        yield {**outcome, "before": text, "after": outcome["after"] and _applied(outcome["after"], text)}


def finding_to_json(finding: Finding) -> dict[str, Any]:
    fields = "code", "line", "column", "end_line", "end_column", "message", "flagged"
    return {name: getattr(finding, name) for name in fields}


def _entry(path: Path, groups: list[list[Result]], journal: "Journal", by_caller: bool) -> Entry:
    keys = Keys(journal.settings)
    first = text = keys.hidden_in_text(groups[0][0].before)
    outcomes, rows = [], []
    for index, group in enumerate(groups):
        result, findings = group[0], _findings(group)
        previous, text = text, keys.hidden_in_text(result.before)
        after = result.after if result.status == "accepted" else None
        attempts = [_attempt_to_json(attempt, by_caller) for attempt in result.attempts]
        outcomes.append(
            {
                "before": _splice(previous, text),
                "after": None if after is None else _splice(text, keys.hidden_in_text(after)),
                "findings": list(map(finding_to_json, findings)),
                "status": result.status,
                "note": result.note,
                "best": next((n for n, attempt in enumerate(result.attempts) if attempt == result.best), 0),
                "attempts": attempts,
            }
        )
        task = "repair" if journal.door == "repair" else "none" if by_caller else "format"
        about = index, findings[0].code if findings else task, len(findings) or 1, result.status
        rows += [
            (*about, number, a["via"], a["verdict"], a["guard"], a["seconds"], *(a["tokens"] or (None, None)))
            for number, a in enumerate(attempts, 1)
        ]
    details = zlib.compress(keys.hidden_in_text(json.dumps(outcomes)).encode(), 1)
    return Entry(path.absolute(), Text.of(first.encode(errors="surrogatepass"), keys), details, rows)


def _findings(group: list[Result]) -> list[Finding]:
    """In the numbering of `before`. A report renumbers a result's finding for the user, but not its verdict's."""
    findings = [result.finding for result in group if result.finding]
    cleared = group[0].best.verdict.cleared if group[0].best else ()
    if set(findings) <= set(cleared):
        return findings
    names = {(finding.code, finding.flagged) for finding in findings}
    alike = [finding for finding in cleared if (finding.code, finding.flagged) in names]
    return alike if len(alike) == len(findings) else findings


def _attempt_to_json(attempt: Attempt, by_caller: bool) -> dict[str, Any]:
    via = CALLER if by_caller else attempt.via
    return {**attempt.to_json(), "via": via, "seconds": attempt.seconds, "tokens": attempt.tokens}


def _splice(old: str, new: str) -> tuple[int, int, str]:
    """How many characters stay at the start and at the end, and what comes between."""
    if old == new:
        return len(old), 0, ""
    most = min(len(old), len(new))
    head = bisect_left(range(most), True, key=lambda n: not new.startswith(old[: n + 1]))
    tail = bisect_left(range(most - head), True, key=lambda n: not new.endswith(old[-n - 1 :]))
    return head, tail, new[head : len(new) - tail]


def _applied(splice: tuple[int, int, str], text: str) -> str:
    head, tail, middle = splice
    return text[:head] + middle + text[len(text) - tail :]
