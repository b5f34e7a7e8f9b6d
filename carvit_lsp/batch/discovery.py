"""Which files some paths stand for, and the project that each belongs to."""

from collections.abc import Callable
from pathlib import Path

from ..core.errors import CarvitError
from ..fixer.fixer import Fixer
from ..system.git import Revision


def discover(
    named: list[Path], fixer_for: Callable[[Path], Fixer], since: str | None, force_exclude: bool
) -> dict[Fixer, list[Path]]:
    groups: dict[tuple[Fixer, Path | None], list[Path]] = {}
    for path in named:
        if not path.exists():
            raise CarvitError(f"No such file or folder: {path}")
        folder = None if since is None else path if path.is_dir() else path.parent
        groups.setdefault((fixer_for(path), folder), []).append(path)
    listed: list[Path] = []
    for (fixer, folder), group in groups.items():
        files = fixer.ruff.files(group, force_exclude=force_exclude)
        listed += Revision(since, folder).changed(files) if since is not None and folder else files
    unique: dict[Path, Path] = {}
    for file in sorted(listed, key=Path.is_symlink):
        unique.setdefault(file.resolve(), file)
    found: dict[Fixer, list[Path]] = {}
    for file in sorted(unique.values()):
        found.setdefault(fixer_for(file), []).append(file)
    return found


def within(root: Path, named: list[Path]) -> list[Path]:
    """As much of the named paths as is in one project."""
    inside = [path for path in named if path.is_relative_to(root)]
    return [root, *inside] if any(path in root.parents for path in named) else inside
