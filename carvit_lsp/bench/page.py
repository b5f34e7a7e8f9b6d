"""The scores as one HTML page that loads nothing and runs nothing."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from ..core.errors import printable
from ..core.source import unified_diff
from .scores import INTERVALS, Rate, Score, Scores, Sheet

_OUTCOMES = {
    "first-try": "first try",
    "retry": "after a note",
    "candidate": "picked from candidates",
    "review": "left for review",
    "failed": "not fixed",
    "false": "false pass",
}


def page(scores: Scores) -> str:
    sheets = scores.sheets
    conditions = " · ".join(f"{name.replace('_', ' ')}: {value}" for name, value in scores.conditions.items())
    legend = "".join(f'<span><i class="{kind}"></i>{label}</span>' for kind, label in _OUTCOMES.items())
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Carvit model benchmark</title>
<style>{Path(__file__).with_name("page.css").read_text(encoding="utf-8")}</style>
<h1>Carvit model benchmark</h1>
<p class="aside">{_text(conditions)}</p>
{"".join(f'<p class="notice">{_text(notice)}</p>' for notice in scores.notices)}
<h2>How the runs ended</h2>
<p>A false pass is a patch that was accepted, although the program no longer prints what it did.</p>
<p class="legend">{legend}</p>
<div class="panels">{"".join(map(_outcome_chart, sheets))}</div>
<h2>Pass rates</h2>
<p>Passes are the judge's, false ones included. {_text(INTERVALS)}</p>
<div class="panels">{"".join(map(_rate_chart, sheets))}</div>
<h2>Attempts blocked, by guard</h2>
<div class="panels">{"".join(map(_guard_chart, sheets))}</div>
{"".join(map(_details, sheets))}
</html>
"""


def _outcome_chart(sheet: Sheet) -> str:
    def row(score: Score) -> tuple[str, str, str]:
        counts = Counter("false" if trial.false_pass else trial.outcome for trial in score.trials)
        parts = (
            f'<i class="{kind}" style="flex:{counts[kind]}" title="{label}">{counts[kind]}</i>'
            for kind, label in _OUTCOMES.items()
            if counts[kind]
        )
        return score.name, "".join(parts), f"of {len(score.trials)}"

    return _chart(sheet, map(row, (*sheet.groups, sheet.total)))


def _rate_chart(sheet: Sheet) -> str:
    def row(label: str, rate: Rate) -> tuple[str, str, str]:
        low, high = rate.interval
        whisker = f'<b class="range" style="left:{low:.1%};width:{high - low:.1%}"></b>'
        return label, f'{whisker}<b class="dot" style="left:{rate.share:.1%}"></b>', str(rate)

    total = sheet.total
    return _chart(
        sheet, [row("first try", total.first_try), row("by model", total.by_model), row("final", total.final)]
    )


def _guard_chart(sheet: Sheet) -> str:
    total = sheet.total
    rows = [
        (guard, f'<i class="retry" style="width:{count / total.answers:.1%}"></i>', f"{count} of {total.answers}")
        for guard, count in total.blocked.most_common()
    ]
    return _chart(sheet, rows or [("none", "", f"0 of {total.answers}")])


def _chart(sheet: Sheet, rows: Iterable[tuple[str, str, str]]) -> str:
    """Each row has a label, the markup of its bar, and a figure."""
    body = "".join(f'<span>{_text(a)}</span><div class="bar">{bar}</div><span>{_text(b)}</span>' for a, bar, b in rows)
    return f'<figure><figcaption>{_text(sheet.title)}</figcaption><div class="chart">{body}</div></figure>'


def _details(sheet: Sheet) -> str:
    headings = "".join(f"<th>{heading}</th>" for heading in ("target", *sheet.total.cells()))
    wrong = {(trial.target, trial.false_pass): None for trial in sheet.total.trials if trial.false_pass}
    false_passes = (
        f"<details><summary>False pass: {_text(target.name)}</summary>"
        + _block("Accepted patch", unified_diff(target.code, run.code, target.name))
        + _block("Expected", run.expected)
        + _block("Printed", run.printed)
        + "</details>"
        for target, run in wrong
    )
    return (
        f'<h2>{_text(sheet.title)}</h2><div class="wide"><table><thead><tr>{headings}</tr></thead>'
        f"<tbody>{_rows(sheet.targets)}</tbody><tfoot>{_rows([*sheet.groups, sheet.total])}</tfoot></table></div>"
        + "".join(false_passes)
    )


def _rows(scores: Sequence[Score]) -> str:
    return "".join(
        ('<tr class="wrong">' if score.false_passes else "<tr>")
        + "".join(f"<td>{_text(cell)}</td>" for cell in (score.name, *score.cells().values()))
        + "</tr>\n"
        for score in scores
    )


def _block(title: str, text: str) -> str:
    lines = "\n".join(map(_text, text.rstrip("\n").split("\n")))
    return f"<h3>{title}</h3><pre>{lines}</pre>"


def _text(text: str) -> str:
    return escape(printable(text))
