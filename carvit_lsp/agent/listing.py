"""The files that the tools see: inside the root, and not what git ignores. Git itself is not needed."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import CarvitError
from ..system.confinement import is_confined
from ..system.extras import require
from ..system.git import repository_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_SKIPPED = re.compile(r"node_modules|__pycache__|\.(git|hg|svn|tox|nox|cache|\w+_cache)", re.IGNORECASE)
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MAX_ALTERNATIVES = 64

_Rules = tuple[tuple[Path, "GitIgnoreSpec"], ...]


class Listing:
    """It reads each ignore file once, so that two walks see the same files."""

    def __init__(self, root: Path) -> None:
        require("agent")
        self._root = root
        self._top = repository_of(root) or root
        self._rules: dict[Path, _Rules] = {}

    def files(self, start: Path, *, hidden: bool = False) -> Iterator[Path]:
        """Links to folders are not followed. `start` itself may be hidden or ignored."""
        for folder, folders, names in os.walk(start):
            here = Path(folder)
            if here != start and ("pyvenv.cfg" in names or "conda-meta" in folders):
                folders.clear()
                continue
            rules = self._rules_in(here)
            folders[:] = sorted(
                name
                for name in folders
                if (hidden or not name.startswith(".")) and not _SKIPPED.fullmatch(name)
                if not _is_ignored(f"{here.as_posix()}/{name}/", rules)
            )
            for path in (here / name for name in sorted(names) if name != ".git"):
                if not _is_ignored(path.as_posix(), rules) and os.path.isfile(path):  # noqa: PTH113 - It never raises.
                    if not path.is_symlink() or is_confined(self._root, path):
                        yield path

    def _rules_in(self, folder: Path) -> _Rules:
        """The nearest first."""
        if folder not in self._rules:
            if folder == self._top:
                users = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "ignore")
                outer = _read(folder, folder / ".git/info/exclude") + _read(folder, users)
            else:
                outer = self._rules_in(folder.parent)
            self._rules[folder] = _read(folder, folder / ".gitignore") + outer
        return self._rules[folder]


def matcher(pattern: str) -> Callable[[Sequence[str]], bool]:
    """Tests the parts of a relative path. `*` stays within a part, `**` spans any number, and `{a,b}` is either."""
    if ".." in re.split(r"[/\\]", pattern) or Path(pattern).anchor:
        raise CarvitError(
            f"The pattern `{pattern}` could lead outside the root. Give it relative to `path`, without `..`."
        )
    spellings = [pattern]
    while found := _BRACES.search(spellings[0]):
        spellings = [spelling.replace(found[0], choice, 1) for spelling in spellings for choice in found[1].split(",")]
        if len(spellings) > _MAX_ALTERNATIVES:
            raise CarvitError(f"The pattern has more than {_MAX_ALTERNATIVES} alternatives.")
    split = [[part for part in spelling.split("/") if part not in ("", ".")] for spelling in spellings]
    return lambda parts: any(_matches(wanted, parts) for wanted in split)


def _matches(wanted: Sequence[str], parts: Sequence[str]) -> bool:
    reached = {0}
    for piece in wanted:
        if piece == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], piece)}
    return len(parts) in reached


def _read(base: Path, file: Path) -> _Rules:
    from pathspec import GitIgnoreSpec

    def is_valid(line: str) -> bool:
        try:
            return bool(GitIgnoreSpec.from_lines([line]))
        except (ValueError, re.error):  # Git passes over such a line.
            return False

    try:
        lines = file.read_text("utf-8-sig", "surrogateescape").split("\n") if file.is_file() else []
    except OSError:
        return ()
    return ((base, GitIgnoreSpec.from_lines(filter(is_valid, lines))),) if lines else ()


def _is_ignored(path: str, rules: _Rules) -> bool:
    for base, spec in rules:
        if (verdict := spec.check_file(path[len(base.as_posix()) :].lstrip("/")).include) is not None:
            return verdict
    return False
