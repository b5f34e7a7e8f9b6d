"""What is left to do after a run, for code scanning (SARIF 2.1.0) and for GitHub Actions (workflow commands)."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from ..batch.renumbering import cell_of
from ..batch.report import FileReport, Report
from ..core.errors import excerpt, printable
from ..core.finding import Finding
from ..core.result import Result
from ..system.git import repository_of
from .summary import notices

_LONGEST_DESCRIPTION = 1024
_OWN_RULES = {"file-error": "Carvit could not check a file.", "format": "A file is not formatted as ruff would."}


@dataclass(frozen=True)
class _Annotation:
    """`span` is the place in the file. A finding in a notebook has none, and its message gives the cell."""

    name: str
    rule: str
    level: str
    message: str
    span: Finding | None = None
    result: Result | None = None


def sarif(report: Report, explain: Callable[[Path, str], str]) -> dict[str, object]:
    """`explain` gives what the ruff of a file's project says of a rule."""
    annotations = list(_annotations(report))
    rules = [_sarif_rule(item, explain) for _, item in sorted({each.rule: each for each in annotations}.items())]
    invocation = {
        "executionSuccessful": report.exit_code < 2,
        "toolExecutionNotifications": [{"level": "note", "message": _sarif_message(text)} for text in notices(report)],
    }
    run = {
        "tool": {"driver": {"name": "carvit", "version": version("carvit-lsp"), "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": list(map(_sarif_result, annotations)),
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def github(report: Report) -> Iterator[str]:
    for item in _annotations(report):
        properties: dict[str, object] = {"title": f"carvit ({item.rule})", "file": item.name}
        if span := item.span:
            properties |= {"line": span.line, "endLine": span.end_line}
            if span.line == span.end_line:  # GitHub takes columns only within one line.
                properties |= {"col": span.column + 1, "endColumn": span.end_column + 1}
        values = {key: _escaped(str(v)).replace(":", "%3A").replace(",", "%2C") for key, v in properties.items()}
        yield f"::{item.level} {','.join(map('='.join, values.items()))}::{_escaped(item.message)}"
    for text in notices(report):
        yield f"::notice title=carvit::{_escaped(text)}"


def _annotations(report: Report) -> Iterator[_Annotation]:
    for file in report.files:
        if file.error:
            yield _Annotation(_name(file), "file-error", "error", file.error)
        for result in (*file.kept, *(() if report.wrote else file.fixed)):
            yield _annotation(file, result)


def _annotation(file: FileReport, result: Result) -> _Annotation:
    finding, cell = result.finding, cell_of(result.finding)
    where = f"Cell {cell}, line {finding.line}: " if finding and cell else ""
    label = "`carvit fix` fixes this." if result.status == "accepted" else f"{result.status.capitalize()}:"
    message = f"{where}{finding.message if finding else 'Not formatted'}\n{label} {result.note}"
    level = "error" if result.suspicion else "warning"
    return _Annotation(
        _name(file), finding.code if finding else "format", level, message, None if cell else finding, result
    )


def _name(file: FileReport) -> str:
    """GitHub reads a path from the top of the repository, wherever the command ran."""
    workspace = os.environ.get("GITHUB_WORKSPACE")
    tops = repository_of(Path.cwd()), Path(workspace).resolve() if workspace else None
    top = next((top for top in tops if top and file.path.is_relative_to(top)), None)
    return file.path.relative_to(top).as_posix() if top else file.name


def _sarif_rule(item: _Annotation, explain: Callable[[Path, str], str]) -> dict[str, object]:
    finding = item.result and item.result.finding
    manual = explain(item.result.path, item.rule).replace("\r\n", "\n") if item.result and finding else ""
    found = re.search(r"(?s)## What it does\n(.+?)\n\n", manual)
    summary = " ".join(found[1].split()) if found else _OWN_RULES.get(item.rule, f"Ruff reports {item.rule}.")
    title = manual.partition("\n")[0].removeprefix("# ") or summary
    return {
        "id": item.rule,
        "shortDescription": {"text": title},
        "fullDescription": {"text": excerpt(summary, _LONGEST_DESCRIPTION)},
        "help": {"text": manual or summary, "markdown": manual or summary},
        **({"helpUri": finding.url} if finding and finding.url else {}),
    }


def _sarif_message(text: str) -> dict[str, str]:
    """SARIF reads `{0}` as a placeholder, and `[text](target)` as a link."""
    text = re.sub(r"[\[\]\\]", r"\\\g<0>", text) if "](" in text else text
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _sarif_result(item: _Annotation) -> dict[str, object]:
    uri = Path(item.name).as_uri() if Path(item.name).is_absolute() else quote(os.fsencode(item.name))
    region = {"startLine": 1}
    if span := item.span:
        region = {
            "startLine": span.line,
            "startColumn": span.column + 1,
            "endLine": span.end_line,
            "endColumn": span.end_column + 1,
        }
    return {
        "ruleId": item.rule,
        "level": item.level,
        "message": _sarif_message(item.message),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "properties": {"status": item.result.status, "guard": item.result.guard} if item.result else {},
    }


def _escaped(text: str) -> str:
    return "%0A".join(printable(line.replace("%", "%25").replace("\r", "%0D")) for line in text.split("\n"))
