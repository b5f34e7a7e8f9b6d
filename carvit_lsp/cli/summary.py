"""What was fixed, what was kept, and why."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from ..batch.renumbering import cell_of
from ..batch.report import Report
from ..core.finding import Finding
from ..core.result import Result
from ..guards import PROVER_GUARD
from ..guards.rewrites.proved import MISSING_FACT
from ..system.terminal import Terminal
from .declared_changes import print_changes

_KINDS = {
    "deleted": "deleted",
    "renamed": "renamed",
    "marked": "marked as re-exports",
    "rewritten": "rewritten",
    "changed": "with a declared change",
    "formatted": "formatted",
    "unverified": "applied unverified",
}
_MAX_RECEIPTS = 3
_VIAS = {"model": "written by the model", "candidate": "picked by the model from built-in candidates"}


def print_summary(report: Report, terminal: Terminal, *, offers_review: bool = True) -> None:
    names = {file.path: file.name for file in report.files}
    judged = (result for result in report.kept if result.status not in ("unsupported", "error"))
    explained = [result for result in judged if not _awaits_trust(result)]
    for is_suspect, results in groupby(explained, key=lambda result: bool(result.suspicion)):
        terminal.say()
        terminal.say(("Possible bugs, held back:" if is_suspect else "Kept:", "bold"))
        # One `__all__` offer answers all the findings of its file.
        for _, alike in groupby(results, key=lambda result: (result.path, result.note)):
            first, *others = alike
            _print_kept(terminal, names[first.path], first, len(others))
    if report.fixed or explained:
        terminal.say()
    for file in report.files:
        if file.error:
            terminal.say((file.name, "bold"), ": ", (file.error, "red"))
    if listing := _listing(result for result in report.kept if _awaits_trust(result)):
        terminal.say(
            f"For review, because they are not proved: ruff's safe fixes for {listing}. "
            "To apply a rule's on ruff's word, list it in the `trust-ruff` setting."
        )
    unsupported = [result for result in report.kept if result.status == "unsupported" and not report.interrupted]
    if listing := _listing(r for r in unsupported if r.finding and r.finding.held_by == "unfixable"):
        terminal.say(f"Left alone, since ruff's `fixable` and `unfixable` settings rule out a fix: {listing}.")
    unsupported = [result for result in unsupported if result.finding and result.finding.held_by != "unfixable"]
    if listing := _listing(r for r in unsupported if r.finding and r.finding.policy.purpose != "bug"):
        terminal.say(f"Neither ruff nor Carvit has a fix for {listing}.")
    if listing := _listing(r for r in unsupported if r.finding and r.finding.policy.purpose == "bug"):
        terminal.say(f"Likely bugs, which `carvit repair FILE` can work on: {listing}.")
    print_changes(report, terminal)
    _print_receipts(report, terminal)
    for notice in notices(report):
        terminal.say((notice, "yellow"))
    terminal.say((_totals(report), "bold"))
    if offers_review and report.counts["review"]:
        terminal.say("Go through the patches for review with `carvit fix --interactive`.")


def notices(report: Report) -> list[str]:
    return list(dict.fromkeys([*report.notices, *(result.note for result in report.kept if result.status == "error")]))


def place(name: str, finding: Finding | None) -> str:
    cell = f":cell {cell_of(finding)}" if cell_of(finding) else ""
    return f"{name}{cell}:{finding.line}:{finding.column + 1}" if finding else name


def _awaits_trust(result: Result) -> bool:
    finding, best = result.finding, result.best
    is_plain = finding and finding.can_be_trusted and best and best.via == "ruff" and not best.verdict.receipts
    return bool(is_plain) and result.status == "review" and result.guard in (PROVER_GUARD, MISSING_FACT)


def _listing(results: Iterable[Result]) -> str:
    codes = Counter(result.finding.code for result in results if result.finding)
    return ", ".join(f"{code} ({count})" for code, count in codes.most_common(8)) + (
        " and other rules" * (len(codes) > 8)
    )


def _print_receipts(report: Report, terminal: Terminal) -> None:
    """The runs behind the last fixes of each file or, if nothing was fixed, behind what was kept."""
    results = [file.fixed[-1] for file in report.files if file.fixed] or report.kept
    pairs = {
        tuple(r.id for r in runs): runs for result in results if result.best and (runs := result.best.verdict.receipts)
    }
    for receipts in list(pairs.values())[:_MAX_RECEIPTS]:
        terminal.receipts(receipts, indent=0)


def _print_kept(terminal: Terminal, name: str, result: Result, more: int) -> None:
    finding = result.finding
    what = f" {finding.code} {finding.message}" if finding else " not formatted"
    terminal.say((place(name, finding), "bold"), what, f" (and {more} more)" if more else "", indent=2)
    terminal.verdict(result.status, result.guard, result.note, indent=4)
    if result.suspicion and result.suspicion != result.note:
        terminal.say(result.suspicion, indent=4)


def _totals(report: Report) -> str:
    counts = report.counts
    files = f"{report.checked} file{'s' * (report.checked != 1)}"
    failed = sum(bool(file.error) for file in report.files)
    if not report.files and not report.interrupted:
        return f"Nothing to fix in {files}."
    vias: Counter[str] = Counter(result.best.via for result in report.fixed if result.best)
    how = [f"{counts[kind]} {label}" for kind, label in _KINDS.items() if counts[kind]]
    how += [f"{vias[via]} {label}" for via, label in _VIAS.items() if via in vias]
    how += [f"{counts['by_receipt']} of them by receipt"] * bool(counts["by_receipt"])
    labels = {"review": "for review", "rejected": "rejected", "unsupported": "without a guarded fix"}
    why = [f"{counts[status]} {label}" for status, label in labels.items() if counts[status]]
    verb = "Fixed" if report.wrote else "Would fix"
    parts = [f"{verb} {counts['fixed'] - counts['silenced']}{_aside(how)}"]
    parts += [f"gave {counts['silenced']} a noqa"] * bool(counts["silenced"])
    parts += [f"kept {counts['kept']}{_aside(why)}"] * bool(counts["kept"])
    return f"{', '.join(parts)} in {files}{f'; {failed} had an error' if failed else ''}."


def _aside(parts: list[str]) -> str:
    return f" ({', '.join(parts)})" if parts else ""
