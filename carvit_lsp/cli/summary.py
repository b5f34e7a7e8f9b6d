"""What was fixed, what was kept, and why."""

from collections import Counter
from itertools import groupby

from ..report import Report
from ..result import Result
from .terminal import STATUS_STYLES, Terminal

_KINDS = {
    "deleted": "deleted",
    "renamed": "renamed",
    "marked": "marked as re-exports",
    "formatted": "formatted",
    "unverified": "applied unverified",
    "silenced": "kept with a noqa",
}
_VIAS = {"model": "written by the model", "candidate": "picked by the model from built-in candidates"}


def print_summary(report: Report, terminal: Terminal) -> None:
    names = {file.path: file.name for file in report.files}
    explained = [result for result in report.kept if result.status not in ("unsupported", "error")]
    for is_suspect, results in groupby(explained, key=lambda result: bool(result.suspicion)):
        terminal.say()
        terminal.say(("Possible bugs, held back:" if is_suspect else "Kept:", "bold"))
        # One `__all__` offer answers all the findings of its file.
        for _, alike in groupby(results, key=lambda result: (result.path, result.note)):
            first, *others = alike
            _print_kept(terminal, names[first.path], first, len(others))
    if report.files:
        terminal.say()
    for file in report.files:
        if file.error:
            terminal.say((file.name, "bold"), ": ", (file.error, "red"))
    if codes := Counter(r.finding.code for r in report.kept if r.finding and r.status == "unsupported"):
        listing = ", ".join(f"{code} ({count})" for code, count in codes.most_common(8)) + (", ..." * (len(codes) > 8))
        terminal.say(f"No guarded fix for {listing}. Fixes for these rules are for review only.")
    for notice in dict.fromkeys(
        [*report.notices, *(result.note for result in report.kept if result.status == "error")]
    ):
        terminal.say((notice, "yellow"))
    terminal.say((_totals(report), "bold"))
    if report.counts["review"]:
        terminal.say("Go through the patches for review with `carvit fix --interactive`.")


def _print_kept(terminal: Terminal, name: str, result: Result, more: int) -> None:
    finding = result.finding
    place = f"{name}:{finding.line}:{finding.column + 1}" if finding else name
    what = f" {finding.code} {finding.message}" if finding else " not formatted"
    terminal.say("  ", (place, "bold"), what, f" (and {more} more)" if more else "")
    label = f"{result.status} [{result.guard}]" if result.guard else result.status
    terminal.say("    ", (label, STATUS_STYLES[result.status]), f" {result.note}")
    if result.suspicion and result.suspicion != result.note:
        terminal.say(f"    {result.suspicion}")


def _totals(report: Report) -> str:
    counts = report.counts
    files = f"{report.checked} file{'s' * (report.checked != 1)}"
    failed = sum(bool(file.error) for file in report.files)
    if not counts["fixed"] and not counts["kept"] and not failed:
        return f"Nothing to fix in {files}."
    vias: Counter[str] = Counter(result.best.via for result in report.fixed if result.best)
    how = [f"{counts[kind]} {label}" for kind, label in _KINDS.items() if counts[kind]]
    how += [f"{vias[via]} {label}" for via, label in _VIAS.items() if via in vias]
    labels = {"review": "for review", "rejected": "rejected", "unsupported": "without a guarded fix"}
    why = [f"{counts[status]} {label}" for status, label in labels.items() if counts[status]]
    verb = "Fixed" if report.wrote else "Would fix"
    parts = [f"{verb} {counts['fixed']}{_aside(how)}", f"kept {counts['kept']}{_aside(why)}"]
    return f"{', '.join(parts)} in {files}{f'; {failed} could not be fixed' if failed else ''}."


def _aside(parts: list[str]) -> str:
    return f" ({', '.join(parts)})" if parts else ""
