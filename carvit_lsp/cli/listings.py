"""What is left after a run, as ruff would list it: a line for each finding, or a count for each rule."""

from collections import Counter

from ..batch.renumbering import cell_of
from ..batch.report import Report
from ..core.finding import Finding
from ..system.terminal import Terminal, print_json


def place(name: str, finding: Finding | None) -> str:
    cell = f":cell {cell_of(finding)}" if cell_of(finding) else ""
    return f"{name}{cell}:{finding.line}:{finding.column + 1}" if finding else name


def print_findings(report: Report, terminal: Terminal, *, with_notes: bool) -> None:
    for file in report.files:
        if file.error:
            terminal.say((file.name, "bold"), ": ", (file.error, "red"))
        for result in file.kept:
            what = f"{result.finding.code} {result.finding.message}" if result.finding else "not formatted"
            terminal.say((place(file.name, result.finding), "bold"), f": {what}")
            if with_notes and (result.best or result.suspicion):
                terminal.verdict(result.status, result.guard, result.note, indent=2)


def print_statistics(report: Report, output_format: str, *, stderr: bool) -> None:
    """Where nothing was written, what would be fixed counts too, and is starred."""
    fixable = Counter(result.finding.code for result in report.fixed if result.finding and not report.wrote)
    findings = [result.finding for result in (*report.kept, *(() if report.wrote else report.fixed)) if result.finding]
    names = {finding.code: (finding.url or "").rstrip("/").rpartition("/")[2] for finding in findings}
    counts = sorted(Counter(finding.code for finding in findings).items(), key=lambda item: (-item[1], item[0]))
    if output_format == "json":
        rows = [
            {"code": c, "name": names[c], "count": n, "fixable": fixable[c] == n, "fixable_count": fixable[c]}
            for c, n in counts
        ]
        print_json(rows, stderr=stderr)
        return
    terminal, width = Terminal(stderr=stderr), max(map(len, names), default=0)
    for code, count in counts:
        star = "[*] " if fixable[code] == count else "[-] " if fixable[code] else "[ ] " * bool(fixable)
        terminal.say(f"{count:>{len(str(counts[0][1]))}}  ", (f"{code:<{width}}", "bold"), f"  {star}{names[code]}")
    for file in (file for file in report.files if file.error):
        terminal.say((file.name, "bold"), ": ", (file.error or "", "red"))
