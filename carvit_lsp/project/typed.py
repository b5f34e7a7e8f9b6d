"""Whether a project has its annotations checked, or vouches for them to its users."""

import re
from pathlib import Path

_OWN_FILES = (
    "py.typed",
    "mypy.ini",
    ".mypy.ini",
    "pyrightconfig.json",
    "ty.toml",
    "pyrefly.toml",
    ".pyre_configuration",
)
_SHARED_FILES = ("pyproject.toml", "setup.cfg")
_SECTION = re.compile(
    rb"^\s*\[+\s*(?:tool\.(?:mypy|pyright|basedpyright|ty|pyrefly|pytype)[.\]]|mypy[-\]])", re.MULTILINE
)


def is_typed(root: Path, file: Path) -> bool:
    """By the file's own folder, or any above it in the project."""
    folders = [folder for folder in file.parents if folder.is_relative_to(root.resolve())]
    shared = (folder / name for folder in folders for name in _SHARED_FILES)
    return any((folder / name).is_file() for folder in folders for name in _OWN_FILES) or any(
        path.is_file() and _SECTION.search(path.read_bytes()) for path in shared
    )
