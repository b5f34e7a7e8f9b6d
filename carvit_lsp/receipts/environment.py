"""Finds the project's Python, and the files that it needs, without running anything that the project supplies."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from site import getuserbase

from ..core.errors import CarvitError
from ..system.git import repository_of
from ..system.programs import IS_WINDOWS, located
from .copying import holds_keys, is_environment
from .process import run_process

_PASSED_ON = ("LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH")
_PASSED_ON_WINDOWS = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE")
_FOLDERS_OF_PROGRAMS = ("Scripts", ".") if IS_WINDOWS else ("bin",)


@dataclass(frozen=True)
class Environment:
    """`needs` are the files and folders of the interpreter and its packages. `sites` are the packages' folders."""

    python: Path
    needs: tuple[Path, ...]
    sites: tuple[Path, ...]

    @property
    def version(self) -> str:
        found = (re.fullmatch(r"python(3\.\d+)t?", site.parent.name) for site in self.sites)
        return next((match[1] for match in found if match), "3")

    def variables(self) -> dict[str, str]:
        prefix, passed = self.python.parent.parent, _PASSED_ON + _PASSED_ON_WINDOWS * IS_WINDOWS
        own = [self.python.parent, *[self.python.parent / "Scripts", self.python.parent / "Library/bin"] * IS_WINDOWS]
        return {
            **{name: os.environ[name] for name in passed if name in os.environ},
            **({"VIRTUAL_ENV": str(prefix)} if (prefix / "pyvenv.cfg").is_file() else {}),
            "PYTHONUSERBASE": getuserbase() if IS_WINDOWS else str(Path.home() / ".local"),
            **({"PYTHONIOENCODING": "utf-8"} if IS_WINDOWS else {}),
            "PATH": os.pathsep.join([*map(str, own), *filter(os.path.isabs, os.get_exec_path())]),
        }

    def needs_of(self, command: str) -> list[Path]:
        """The programs that a command names, such as a `uv` in the user's home."""
        search = self.variables()["PATH"]
        found = (shutil.which(word, path=search) for word in set(re.findall(r"[\w./+-]+", command)))
        programs = [
            Path(name) for name in found if name and Path(name).is_absolute() and Path(name).parent.name == "bin"
        ]
        return [path for program in programs for path in _needs(program)]


def find_environment(root: Path, setting: str | None) -> Environment:
    python = _python(root, setting)
    return Environment(python, tuple(dict.fromkeys(_needs(python))), tuple(_sites(python)))


def _python(root: Path, setting: str | None) -> Path:
    if setting:
        given = Path(setting).expanduser()
        if not (found := located(given.name, [(root / given).parent] if given.name != setting else None)):
            raise CarvitError(f"`run.python` is {setting}, which is not a program. Give the path of an interpreter.")
        if not (python := _behind_shim(Path(os.path.normpath(Path(found).absolute())), root)):
            raise CarvitError(f"`run.python` is {setting}, which does not start. Give the path of an interpreter.")
        return python
    # The members of a workspace share an environment at the top of their repository.
    top = repository_of(root) or root
    own = [folder / name for folder in (root, top) for name in (".venv", "venv")]
    active = [Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)]
    for prefix in (*own, *active):
        if found := located("python", (prefix.absolute() / name for name in _FOLDERS_OF_PROGRAMS)):
            return found
    on_path = filter(None, map(located, ("python", "python3")))
    return next(filter(None, (_behind_shim(Path(name), root) for name in on_path)), Path(sys.executable))


def _behind_shim(python: Path, root: Path) -> Path | None:
    """The interpreter that a script of pyenv, asdf or mise stands for."""
    if python.parent.name != "shims" or python.resolve().is_relative_to(root):
        return python
    asked = run_process([str(python), "-ISc", "import sys; print(sys.executable)"], cwd=root, timeout=30)
    return Path(asked.stdout.strip()) if asked.exit_code == 0 else None


def _needs(program: Path) -> Iterator[Path]:
    yield from _links(program)
    for prefix in _prefixes(program):
        is_shared = (Path.home() / ".local").resolve().is_relative_to(prefix.resolve())
        yield from (prefix / name for name in ("bin", "lib", "lib64", "pyvenv.cfg")) if is_shared else [prefix]
    for site in _sites(program):
        yield site
        yield from filter(_is_source, _editable(site))


def _links(path: Path) -> list[Path]:
    chain = [path]
    while chain[-1].is_symlink() and len(chain) < 40:
        chain.append(Path(os.path.normpath(chain[-1].parent.resolve() / chain[-1].readlink())))
    return chain


def _prefixes(program: Path) -> list[Path]:
    """A virtual environment first, then the installation that it was made from."""
    found = [link.parent.parent for link in _links(program)]
    homes = [home for prefix in found for home in re.findall(r"(?m)^home *= *(/.*)", _text(prefix / "pyvenv.cfg"))]
    found += [Path(home.strip()).parent for home in homes]
    return [prefix for prefix in dict.fromkeys(found) if is_environment(prefix) or any(prefix.glob("lib*/py*/os.py"))]


def _sites(program: Path) -> list[Path]:
    prefixes = _prefixes(program)
    is_closed = prefixes and re.search(r"(?i)system-site-packages *= *false", _text(prefixes[0] / "pyvenv.cfg"))
    sites = [site for p in (prefixes[:1] if is_closed else prefixes) for site in p.glob("lib/py*/*-packages")]
    own = (Path.home() / ".local/lib" / site.parent.name / "site-packages" for site in sites if not is_closed)
    # A link must not make any other folder pass for one.
    return [site for site in (*sites, *own) if site.is_dir() and site.resolve().name.endswith("-packages")]


def _editable(site: Path) -> Iterator[Path]:
    for file in site.glob("*.pth"):
        lines = (line.strip() for line in _text(file).split("\n") if not line.startswith(("#", "import ")))
        yield from (Path(os.path.normpath(site / line)) for line in lines if line)
    for file in site.glob("__editable__*finder.py"):
        for mapping in re.findall(r"(?m)^MAPPING\b.*", _text(file)):
            yield from (Path(name + end) for name in re.findall(r"'(/[^']+)'", mapping) for end in ("", ".py"))


def _is_source(path: Path) -> bool:
    """A project's own `.pth` file must not be a way to see the user's home."""
    real = Path(os.path.realpath(path))
    if (
        Path.home().resolve().is_relative_to(real)
        or len(real.parts) < 3
        or any(holds_keys(Path(p)) for p in real.parts)
    ):
        return False
    return real.suffix == ".py" or any(real.glob("*.py")) or any(real.glob("*/*.py")) or any(real.glob("*/*/*.py"))


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace") if path.is_file() else ""
    except OSError:
        return ""
