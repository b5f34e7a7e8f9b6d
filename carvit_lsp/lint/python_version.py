"""The oldest Python that a file has to run on, as its project declares it."""

import fnmatch
import re
from dataclasses import dataclass
from pathlib import Path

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

    def _find(self, path: Path) -> Target:
        if path.parent not in self._settings:
            self._settings[path.parent] = self._ruff.resolved_settings(path if path.is_file() else self._ruff.root)
        settings = self._settings[path.parent]
        length = int(_setting(settings, "linter.line_length") or Target.line_length)
        for whole, name, negated, major, minor in _PER_FILE.findall(settings):
            if (fnmatch.fnmatch(str(path), whole) or fnmatch.fnmatch(path.name, name)) != (negated == "true"):
                return Target((int(major), int(minor)), True, length)
        declared = [_version(_setting(settings, "linter.unresolved_target_version")), *self._packaged()]
        if oldest := min(filter(None, declared), default=None):
            return Target(oldest, True, length)
        return Target(_version(_setting(settings, "analyze.target_version")) or _OLDEST_FOR_RUFF, False, length)

    def _packaged(self) -> list[Version]:
        files = (self._ruff.root / name for name in ("pyproject.toml", "setup.cfg", "setup.py"))
        texts = (file.read_text(encoding="utf-8", errors="replace") for file in files if file.is_file())
        bounds = (_LOWER_BOUND.search(found) for text in texts for found in _DECLARATION.findall(text))
        return [(int(bound[1]), int(bound[2] or 0)) for bound in bounds if bound]


def _setting(settings: str, name: str) -> str:
    found = re.search(rf"^{re.escape(name)} = ([\d.]+)", settings, re.MULTILINE)
    return found[1] if found else ""


def _version(text: str) -> Version | None:
    major, _, minor = text.partition(".")
    return (int(major), int(minor)) if minor else None
