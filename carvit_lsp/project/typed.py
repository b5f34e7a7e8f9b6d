"""Whether a project has its annotations checked, or vouches for them to its users."""

import os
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
    """By the file's own folder, or any above it in the project. Both paths are resolved."""
    for folder in file.parents[: len(file.parts) - len(root.parts)] if file.is_relative_to(root) else ():
        there = {name for name in (*_OWN_FILES, *_SHARED_FILES) if os.path.isfile(f"{folder}/{name}")}  # noqa: PTH113
        if any(name in _OWN_FILES or _SECTION.search((folder / name).read_bytes()) for name in there):
            return True
    return False
