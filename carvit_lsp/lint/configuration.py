"""What a project declares for a file: the oldest Python that it runs on, and what ruff's settings say about fixes."""

import fnmatch
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from ..core.finding import Finding
from .ruff import Ruff

Version = tuple[int, int]

_DECLARATION = re.compile(r"""^[ \t]*(?:requires-python|python_requires)[ \t]*=[ \t]*["']?([^"'\n]*)""", re.MULTILINE)
_LOWER_BOUND = re.compile(r"(?:>=?|~=|==)\s*(\d+)(?:\.(\d+))?")
_PER_FILE = re.compile(r'absolute_matcher = "(.*)"\s+basename_matcher = "(.*)"\s+negated = (\w+)\s+data = (\d)\.(\d+)')
_OLDEST_FOR_RUFF = (3, 7)


@dataclass(frozen=True)
class Target:
    """If nothing is declared, `python` is what ruff takes for granted."""

    python: Version = _OLDEST_FOR_RUFF
    is_declared: bool = True
    line_length: int = 88
    dummy_names: str = "^_"
    unfixable: frozenset[str] = frozenset()
    unsafe: frozenset[str] = frozenset()

    def marked(self, finding: Finding) -> Finding:
        if finding.code in self.unfixable:
            return replace(finding, held_by="unfixable")
        return replace(finding, held_by="extend-unsafe-fixes") if finding.code in self.unsafe else finding


class Targets:
    """Asks ruff once for each folder. Ruff reads neither `setup.cfg` nor `setup.py`, and knows nothing before 3.7."""

    def __init__(self, ruff: Ruff) -> None:
        self._ruff = ruff
        self._settings: dict[Path, str] = {}
        self._found: dict[Path, Target] = {}

    def of(self, path: Path) -> Target:
        if path not in self._found:
            self._found[path] = self._find(path)
        return self._found[path]

    def spelled(self, path: Path) -> str:
        """All that bears on ruff's findings and on the target."""
        target, (_, _, settings) = self.of(path), self._settings[path.parent].partition("\n")  # Past a file's name.
        return f"{target.python} {target.is_declared} {settings}"

    def _find(self, path: Path) -> Target:
        if path.parent not in self._settings:
            self._settings[path.parent] = self._ruff.resolved_settings(path if path.is_file() else self._ruff.root)
        settings = self._settings[path.parent]
        return Target(
            *self._python(path, settings),
            int(_setting(settings, "linter.line_length") or Target.line_length),
            _setting(settings, "linter.dummy_variable_rgx") or Target.dummy_names,
            _codes(settings, "rules.enabled") - _codes(settings, "rules.should_fix"),
            _codes(settings, "safety_table.forced_unsafe"),
        )

    def _python(self, path: Path, settings: str) -> tuple[Version, bool]:
        for whole, name, negated, major, minor in _PER_FILE.findall(settings):
            if (fnmatch.fnmatch(str(path), whole) or fnmatch.fnmatch(path.name, name)) != (negated == "true"):
                return (int(major), int(minor)), True
        declared = [_version(_setting(settings, "linter.unresolved_target_version")), *self._packaged()]
        if oldest := min(filter(None, declared), default=None):
            return oldest, True
        return _version(_setting(settings, "analyze.target_version")) or _OLDEST_FOR_RUFF, False

    def _packaged(self) -> list[Version]:
        files = (self._ruff.root / name for name in ("pyproject.toml", "setup.cfg", "setup.py"))
        texts = (file.read_text(encoding="utf-8", errors="replace") for file in files if file.is_file())
        bounds = (_LOWER_BOUND.search(found) for text in texts for found in _DECLARATION.findall(text))
        return [(int(bound[1]), int(bound[2] or 0)) for bound in bounds if bound]


def _setting(settings: str, name: str) -> str:
    found = re.search(rf"^{re.escape(name)} = ([^\r\n]+)", settings, re.MULTILINE)
    return found[1] if found else ""


@lru_cache(16)
def _codes(settings: str, name: str) -> frozenset[str]:
    found = re.search(rf"^linter\.{re.escape(name)} = \[([^\]]*)", settings, re.MULTILINE)
    return frozenset(re.findall(r"\((\w+)\)", found[1] if found else ""))


def _version(text: str) -> Version | None:
    major, _, minor = text.partition(".")
    return (int(major), int(minor)) if minor else None
