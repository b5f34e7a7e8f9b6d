"""The throw-away copy of a project."""

import os
import re
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path

from ..core.errors import CarvitError

MAX_BYTES = 1_000_000_000
MAX_FILES = 100_000

_LEFT_OUT = re.compile(r"\.(git|hg|svn|jj|tox|nox|hypothesis|cache|direnv|(mypy|pytest|ruff)_cache)|__pycache__")
_KEYS = re.compile(
    r"\.env(rc|\.(?!example|sample|template|dist).*)?|.+\.env|\.(ssh|aws|azure|gnupg|kube|docker|config|netrc|pypirc)"
    r"|\.(npmrc|pgpass|git-credentials)|id_(rsa|dsa|ecdsa|ed25519)|\.?(secrets?|credentials)(\.(json|toml|ya?ml))"
)
_KEYS_OUTSIDE_TESTS = (".pem", ".key", ".p12", ".pfx")


def copy_project(root: Path, copy: Path) -> list[Path]:
    """Returns the folders of installed packages inside the project, which are to be lent and not copied."""
    files: list[Path] = []
    folders, links, lent, size = [Path()], [], [], 0
    for folder in folders:
        for path, status in _entries(root / folder):
            name = folder / path.name
            if _LEFT_OUT.fullmatch(path.name) or path.name.startswith("carvit-run-"):
                continue
            if is_environment(path) or (path.name == "node_modules" and stat.S_ISDIR(status.st_mode)):
                lent.append(path)
            elif holds_keys(name):
                continue
            elif stat.S_ISLNK(status.st_mode):
                links.append(name)
            elif stat.S_ISDIR(status.st_mode):
                folders.append(name)
            elif stat.S_ISREG(status.st_mode) and os.access(path, os.R_OK):
                files.append(name)
                size += status.st_size
        if size > MAX_BYTES or len(files) + len(folders) > MAX_FILES:
            raise CarvitError(
                f"{root} is too large to copy for a run: the limit is {MAX_BYTES // 10**6} MB and {MAX_FILES} files. "
                "Move its data elsewhere, or give the code a folder with its own pyproject.toml."
            )
    for name in folders:
        (copy / name).mkdir(parents=True)
    for name in files:
        shutil.copy2(root / name, copy / name)
    for name in links:
        if (target := Path(os.path.realpath(root / name))).is_relative_to(root):
            (copy / name).symlink_to(os.path.relpath(target, (root / name).parent))
    return lent


def lay_over(root: Path, copy: Path, files: Mapping[Path, bytes]) -> None:
    for path, data in files.items():
        target = copy / place_in(root, path)
        target.parent.mkdir(parents=True, exist_ok=True)
        mode = target.stat().st_mode if target.exists() else 0o644
        target.unlink(missing_ok=True)
        target.write_bytes(data)
        target.chmod(mode)


def place_in(root: Path, path: Path) -> Path:
    """Where a file lies in the copy. A link that leads out of the project becomes a file there."""
    path = root / path
    for place in (Path(os.path.realpath(path)), Path(os.path.realpath(path.parent), path.name)):
        if place.is_relative_to(root) and place.name != "..":
            return place.relative_to(root)
    raise CarvitError(f"{path} is outside the project {root}, so a run cannot include it.")


def is_environment(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg") or os.path.isdir(folder / "conda-meta")  # noqa: PTH112, PTH113


def holds_keys(name: Path) -> bool:
    is_for_tests = any(part.startswith("test") for part in name.parent.parts)
    return bool(_KEYS.fullmatch(name.name)) or (name.suffix in _KEYS_OUTSIDE_TESTS and not is_for_tests)


def _entries(folder: Path) -> list[tuple[Path, os.stat_result]]:
    try:
        return [(path, path.lstat()) for path in folder.iterdir()]
    except PermissionError:
        return []
