"""Runs under bubblewrap: no network, a read-only system, and the copy mounted where the project is."""

import os
from collections.abc import Iterator
from pathlib import Path

from ..core.errors import CarvitError, excerpt
from ..system.programs import located
from .copying import holds_keys
from .executor import INSIDE, Task
from .process import Finished, run_process

_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu")
# The rest of /etc may hold keys.
_ETC = (
    "alternatives fonts group hosts ld.so.* localtime mime.types nsswitch.conf os-release passwd pki/ca-trust "
    "protocols python3* services ssl/certs ssl/openssl.cnf timezone"
).split()


class Bubblewrap:
    name = "bubblewrap"

    def fault(self) -> str | None:
        if not (program := located("bwrap")):
            return "`bwrap` is not on PATH. Install the package bubblewrap, which needs Linux."
        arguments = [str(program), *_ISOLATION, *_system(), "/bin/sh", "-c", ":"]
        tried = run_process(arguments, cwd=Path("/"), timeout=30)
        if tried.exit_code != 0:
            return f"`bwrap` does not work here ({excerpt(tried.stderr, 200)}). Allow it to create user namespaces."
        return None

    def seen(self, scratch: Path) -> Path:
        return INSIDE

    def execute(self, task: Task) -> Finished:
        arguments = [
            *(str(located("bwrap")), *_ISOLATION, *_system()),
            *("--bind", str(task.scratch / "tmp"), "/tmp"),
            *(("--tmpfs", str(Path.home())) if Path.home().is_relative_to("/usr") else ()),
            *_mounts(task),
            *("--bind", str(task.scratch), str(INSIDE), "--remount-ro", "/", "--chdir", str(task.root)),
            *("--unsetenv", "CARVIT_PROCESS_TREE", *task.shell),
        ]
        finished = run_process(
            arguments,
            cwd=task.scratch,
            env=task.variables,
            timeout=task.timeout,
            memory=task.memory,
            cancel=task.cancel,
        )
        if finished.exit_code == 1 and finished.stderr.startswith("bwrap: "):
            raise CarvitError(f"The sandbox did not start. {excerpt(finished.stderr, 300)}")
        return finished


def _system() -> Iterator[str]:
    for path in (*map(Path, _SYSTEM), *(path for pattern in _ETC for path in Path("/etc").glob(pattern))):
        yield from ("--ro-bind-try", str(path), str(path))
    yield from ("--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev")


def _mounts(task: Task) -> Iterator[str]:
    """Outer folders first, since a mount hides what is below it."""
    root, environment = task.root, task.environment
    shown = [path for path in map(Path, _SYSTEM) if not Path.home().is_relative_to(path)] + [Path("/etc/alternatives")]
    needs = {*environment.needs, *environment.needs_of(task.command)}
    for path in sorted(needs | {Path(os.path.realpath(path)) for path in needs}):
        real = Path(os.path.realpath(path))
        if not real.exists() or any(map(path.is_relative_to, (root, *shown))):
            continue
        shown.append(path)
        if real != path and (real.is_relative_to(root) or real.is_file()):
            yield from ("--symlink", str(real), str(path))
            continue
        yield from ("--ro-bind", str(real), str(path))
        for entry in real.iterdir() if real.is_dir() else ():
            if (holds_keys(Path(entry.name)) or entry.name == ".git") and not entry.is_symlink():
                yield from ("--tmpfs",) if entry.is_dir() else ("--ro-bind", os.devnull)
                yield str(path / entry.name)
    yield from ("--bind", str(task.copy), str(root))
    for path in task.lent:
        yield from ("--ro-bind", str(path), str(path))
