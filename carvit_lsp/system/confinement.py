"""Keeps the paths that a model or another program names inside one folder."""

import os
from pathlib import Path

from ..core.errors import CarvitError, excerpt


def confined(root: Path, name: str | Path) -> Path:
    """The real path that a name stands for. `root` is a real path too."""
    try:
        given = root / name
        real = Path(os.path.realpath(given))
        if real.is_symlink():
            raise CarvitError(f"`{name}` is a link that leads round in a circle.")
    except (OSError, ValueError) as error:
        raise CarvitError(
            f"`{excerpt(str(name))}` is not a valid path: {getattr(error, 'strerror', error)}."
        ) from error
    if not real.is_relative_to(root):
        raise CarvitError(f"`{name}` is outside the root, or links to a place outside it. Give a path inside {root}.")
    parts = real.relative_to(root).parts + (given.relative_to(root).parts if given.is_relative_to(root) else ())
    if any(part.casefold().rstrip(". ") == ".git" for part in parts):  # As macOS and Windows read a name.
        raise CarvitError(f"`{name}` is in `.git`, which the tools never touch.")
    return real


def is_confined(root: Path, name: str | Path) -> bool:
    try:
        confined(root, name)
    except CarvitError:
        return False
    return True


def existing_root(root: str | os.PathLike[str]) -> Path:
    if not Path(root).is_dir():
        raise CarvitError(f"No such folder: {root}")
    return Path(root).resolve()
