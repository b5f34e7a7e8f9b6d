"""All that a verdict took from outside its two texts, so that it can be given again without the project.

That is what ruff reported under the project's configuration, and what the project's other files answered.
"""

import dataclasses
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath, PurePosixPath
from typing import Any, Self, cast

from .. import guards
from ..analysis import known
from ..analysis.imports import Import, imports
from ..analysis.module import Module
from ..analysis.snapshot import Snapshot
from ..core.evidence import Evidence
from ..core.finding import Finding, Splice
from ..core.source import Source
from ..core.verdict import Verdict
from ..fixer.fixer import Fixer
from ..guards.facts import Facts
from ..journal.store import digest

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_LONGEST_QUESTION = 120

Place = tuple[str, int, int]
"""A finding's code, line and column."""


@dataclass
class Context:
    """`findings` are by the digest of their text. `standard` are the imported modules that came with that `python`.

    `needs_receipt` says that the guards alone gave `review`.
    """

    python: str = PYTHON
    standard: list[str] = field(default_factory=list)
    select: list[str] = field(default_factory=lambda: ["F"])
    effect_imports: list[str] = field(default_factory=list)
    keep_alive_calls: list[str] = field(default_factory=list)
    findings: dict[str, list[Finding]] = field(default_factory=dict)
    answers: dict[str, object] = field(default_factory=dict)
    needs_receipt: bool = False

    def judge(self, fixer: Fixer, name: str, before: str, after: str, places: Collection[Place]) -> Verdict:
        """Uses what it knows; asks the fixer's project the rest, and remembers that. No `places` means any finding."""
        path = fixer.root / name
        if not {_name(before), _name(after)} <= self.findings.keys():  # One ruff must have seen both.
            self.findings.clear()

        def lint(text: str) -> Sequence[Finding]:
            if _name(text) not in self.findings:
                self.findings[_name(text)] = list(fixer.check(path, text).findings)
            return self.findings[_name(text)]

        snapshot = Snapshot(path, Source(before), tuple(lint(before)))
        facts = cast(Facts, _RememberedFacts(fixer.facts(snapshot), self.answers))
        if not snapshot.findings:
            return Verdict("rejected", guards.PATCH_GUARD, "Ruff reports nothing here, so no change can be a fix.")
        targets = [f for f in snapshot.findings if (f.code, f.line, f.column) in places] or None
        return guards.judge(
            snapshot.module, Source(after), snapshot.findings, targets, facts, lambda new: lint(new.source.text)
        )

    def to_json(self) -> dict[str, object]:
        return {**vars(self), "findings": {name: list(map(_listed, found)) for name, found in self.findings.items()}}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """Raises ValueError, TypeError or AttributeError for anything else than `to_json` gives."""
        lists = {
            name: data[name] for name in ("standard", "select", "effect_imports", "keep_alive_calls") if name in data
        }
        if not all(
            isinstance(words, list) and all(isinstance(word, str) and word.isprintable() for word in words)
            for words in lists.values()
        ):
            raise ValueError(lists)
        answers = dict(data.get("answers", {}).items())
        list(map(_decoded, answers.values()))
        findings = {name: list(map(_finding, found)) for name, found in data.get("findings", {}).items()}
        python, needs_receipt = str(data.get("python", PYTHON)), data.get("needs_receipt") is True
        return cls(python, **lists, findings=findings, answers=answers, needs_receipt=needs_receipt)


def standard_imports(module: Module) -> list[str]:
    return sorted({record.parts[0] for record in imports(module).values() if known.is_standard(record.dotted)})


class _RememberedFacts:
    def __init__(self, facts: Facts, answers: dict[str, object]) -> None:
        self._facts = facts
        self._answers = answers

    def __getattr__(self, name: str) -> object:
        member = getattr(self._facts, name)
        return (lambda *args, **named: self._ask(name, member, args, named)) if callable(member) else member

    def _ask(
        self, name: str, method: Callable[..., object], args: Sequence[object], named: dict[str, object]
    ) -> object:
        asked = ", ".join(map(_spelled, (*args, *named.values())))
        question = f"{name}({asked if len(asked) <= _LONGEST_QUESTION else _name(asked)})"
        if question not in self._answers:
            self._answers[question] = _encoded(method(*args, **named))
        return _decoded(self._answers[question])


def _spelled(argument: object) -> str:
    if isinstance(argument, Import):
        return f"{argument.dotted}:{argument.line}:{argument.column}"
    if isinstance(argument, Collection) and not isinstance(argument, str):
        return f"[{' '.join(sorted(map(_spelled, argument)))}]"
    return str(argument)


def _encoded(answer: object) -> object:
    match answer:
        case Evidence():
            return dataclasses.asdict(answer)
        case PurePath():
            return {"file": answer.as_posix()}
        case list():
            return list(map(_encoded, answer))
    return answer


def _decoded(answer: object) -> object:
    match answer:
        case {"file": str(name)}:
            return PurePosixPath(name)
        case dict():
            return Evidence(**answer)
        case list():
            return list(map(_decoded, answer))
    return answer


def _listed(finding: Finding) -> list[object]:
    """Ruff's fix says which lines may change only for a rule without a listed rewrite."""
    fix = [] if finding.is_unused_binding else [[splice.start, splice.end, splice.text] for splice in finding.ruff_fix]
    place = finding.line, finding.column, finding.end_line, finding.end_column
    return [*place, finding.code, finding.message, finding.flagged, fix]


def _finding(data: object) -> Finding:
    match data:
        case [int(line), int(column), int(end), int(end_column), str(code), str(message), str(flagged), list(fix)]:
            splices = tuple(Splice(int(start), int(stop), str(text)) for start, stop, text in fix)
            return Finding(line, column, end, end_column, code, message, flagged, line, ruff_fix=splices)
    raise ValueError(data)


def _name(text: str) -> str:
    return digest(text.encode(errors="surrogatepass")).hex()[:16]
