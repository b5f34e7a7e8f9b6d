"""What one run of a command did. It says what ran, and claims no more."""

import dataclasses
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from .errors import CarvitError, printable

FORMAT_VERSION = 1
NOT_ISOLATED = "process"

_TYPES: dict[str, type | tuple[type, ...]] = {
    "command": str,
    "output": str,
    "exit_code": (int, type(None)),
    "seconds": (int, float),
    "sandbox": str,
    "timed_out": bool,
    "out_of_memory": bool,
    "stderr": str,
    "truncated": bool,
    "digest": str,
}


@dataclass(frozen=True)
class Code:
    """A file that was laid over the project. `diff` is against the file on disk, and empty if they are the same."""

    path: str
    sha256: str
    diff: str = field(default="", repr=False)


@dataclass(frozen=True)
class Receipt:
    """`output` is standard output followed by `stderr`; if `truncated`, the middle of either is left out.

    `exit_code` is None for a run that was stopped. `digest` is a hash of the whole output, less what is not behaviour.
    `tests` has the outcome of each test by its id if pytest ran: passed, failed, error, skipped, xfailed or xpassed.
    """

    command: str
    output: str
    exit_code: int | None
    seconds: float
    sandbox: str
    timed_out: bool = False
    out_of_memory: bool = False
    stderr: str = ""
    truncated: bool = False
    digest: str = ""
    tests: Mapping[str, str] | None = field(default=None, hash=False)
    code: tuple[Code, ...] = ()

    @property
    def success(self) -> bool:
        return self.exit_code == 0

    @property
    def stdout(self) -> str:
        return self.output.removesuffix(self.stderr)

    @property
    def isolated(self) -> bool:
        return self.sandbox != NOT_ISOLATED

    @property
    def sandbox_label(self) -> str:
        return self.sandbox if self.isolated else f"{self.sandbox} (not isolated)"

    @property
    def ending(self) -> str:
        """Reads as a predicate: "exited with 0"."""
        if self.exit_code is None:
            return "ran out of memory" if self.out_of_memory else "timed out"
        return f"exited with {self.exit_code}"

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(json.dumps(dataclasses.asdict(self)).encode()).hexdigest()[:12]

    def facts(self) -> dict[str, str]:
        """Everything but the output and the diffs, as labelled text."""
        outcomes = list((self.tests or {}).values())
        tests = ", ".join(f"{outcomes.count(outcome)} {outcome}" for outcome in sorted(set(outcomes)))
        hashes = [f"{file.path} (sha256 {file.sha256[:12]})" for file in self.code]
        return {
            "Command": self.command,
            "Code": ", ".join(hashes[:5]) + f" and {len(hashes) - 5} more" * (len(hashes) > 5) or "as on disk",
            "Sandbox": self.sandbox_label,
            "Result": f"{'success' if self.success else 'failure'}: {self.ending}",
            "Time": f"{self.seconds:.2f} s",
            **({} if self.tests is None else {"Tests": tests or "none"}),
        }

    def markdown(self, title: str = "Receipt") -> str:
        parts = [f"### {title}", "\n".join(f"- {name}: {code_span(text)}" for name, text in self.facts().items())]
        if diff := "".join(file.diff for file in self.code):
            parts.append(code_block(diff, "diff"))
        parts.append(code_block(self.output, "text") if self.output else "No output.")
        return "\n\n".join(parts) + "\n"

    def to_json(self) -> dict[str, object]:
        return {
            "version": FORMAT_VERSION,
            "id": self.id,
            **{name: getattr(self, name) for name in _TYPES},
            "success": self.success,
            "isolated": self.isolated,
            "tests": None if self.tests is None else dict(self.tests),
            "code": [dataclasses.asdict(file) for file in self.code],
        }

    @classmethod
    def from_json(cls, data: Any) -> Self:
        if not isinstance(data, dict) or "version" not in data:
            raise CarvitError("Not a receipt: it must be a JSON object with a `version`.")
        if data["version"] != FORMAT_VERSION:
            raise CarvitError(
                f"The receipt has version {data['version']!r}, and this Carvit reads {FORMAT_VERSION}. Upgrade Carvit."
            )
        tests, code = data.get("tests"), data.get("code")
        wrong = [name for name, kind in _TYPES.items() if name not in data or not isinstance(data[name], kind)]
        if tests is not None and not _holds_text(tests):
            wrong.append("tests")
        if not isinstance(code, list) or not all(_holds_text(f) and {"path", "sha256"} <= f.keys() for f in code):
            wrong.append("code")
        if wrong:
            raise CarvitError(f"Not a receipt: `{wrong[0]}` is missing or has the wrong type.")
        files = tuple(Code(file["path"], file["sha256"], file.get("diff", "")) for file in data["code"])
        return cls(**{name: data[name] for name in _TYPES}, tests=tests, code=files)


def code_span(text: str) -> str:
    """Markdown that shows any text as it is, on one line."""
    ticks = _ticks(text, 1)
    return f"{ticks} {printable(text)} {ticks}" if "`" in text else f"`{printable(text)}`"


def code_block(text: str, language: str) -> str:
    lines = "\n".join(printable(line.removesuffix("\r")) for line in text.removesuffix("\n").split("\n"))
    return f"{_ticks(text, 3)}{language}\n{lines}\n{_ticks(text, 3)}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _holds_text(table: object) -> bool:
    return isinstance(table, dict) and all(isinstance(value, str) for value in table.values())
