"""What a run over many files did."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from .result import Result
from .source import BOM, unified_diff

JSON_VERSION = 1


@dataclass
class FileReport:
    """`error` says why the file was left alone, or left half-way. It is the environment's if `is_environment_error`."""

    path: Path
    before: str = field(default="", repr=False)
    after: str = field(default="", repr=False)
    fixed: list[Result] = field(default_factory=list)
    kept: list[Result] = field(default_factory=list)
    encoding: str = "utf-8"
    error: str | None = None
    is_environment_error: bool = False

    @property
    def name(self) -> str:
        here = Path.cwd()
        return (self.path.relative_to(here) if self.path.is_relative_to(here) else self.path).as_posix()

    @property
    def diff(self) -> str:
        mark = BOM if self.encoding == "utf-8-sig" else ""
        return unified_diff(mark + self.before, mark + self.after, self.name.lstrip("/"))

    def to_json(self) -> dict[str, object]:
        return {
            "path": self.name,
            "diff": self.diff,
            "error": self.error,
            "fixed": [result.to_json() for result in self.fixed],
            "kept": [result.to_json() for result in self.kept],
        }


@dataclass
class Report:
    """`files` are those with findings or errors. `notices` concern the whole run, such as an absent model."""

    wrote: bool
    checked: int = 0
    files: list[FileReport] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def fixed(self) -> list[Result]:
        return [result for file in self.files for result in file.fixed]

    @property
    def kept(self) -> list[Result]:
        """Likely bugs first."""
        return sorted((result for file in self.files for result in file.kept), key=lambda result: not result.suspicion)

    @property
    def counts(self) -> dict[str, int]:
        kinds = Counter(map(_kind, self.fixed))
        statuses = Counter(result.status for result in self.kept)
        return {
            "fixed": len(self.fixed),
            **{kind: kinds[kind] for kind in ("deleted", "renamed", "marked", "formatted", "unverified", "silenced")},
            "kept": len(self.kept),
            "suspect": sum(bool(result.suspicion) for result in self.kept),
            "review": statuses["review"],
            "rejected": statuses["rejected"],
            "unsupported": statuses["unsupported"],
        }

    @property
    def exit_code(self) -> int:
        if any(file.is_environment_error for file in self.files) or any(r.status == "error" for r in self.kept):
            return 2
        return int(any(file.error or file.kept or (file.fixed and not self.wrote) for file in self.files))

    def to_json(self) -> dict[str, object]:
        return {
            "version": JSON_VERSION,
            "wrote": self.wrote,
            "checked": self.checked,
            "summary": self.counts,
            "notices": self.notices,
            "files": [file.to_json() for file in self.files],
        }


def _kind(result: Result) -> str:
    if result.best is None:
        return "silenced"
    if not result.best.verdict.accepted:
        return "unverified"
    if result.finding is None:
        return "formatted"
    rewrites = result.best.verdict.rewrites
    return "renamed" if "rename" in rewrites else "marked" if any("export" in r for r in rewrites) else "deleted"
