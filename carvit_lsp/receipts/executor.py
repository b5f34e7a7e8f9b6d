"""What every sandbox is given, and what it must do."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Protocol

from .environment import Environment
from .process import Finished

INSIDE = Path("/carvit")
"""Where an isolated run sees its scratch folder, so that the path is the same in every run."""


@dataclass(frozen=True)
class Task:
    """`scratch` holds `tools`, `records`, `home` and `tmp`. `copy` is to stand in for `root`.

    `lent` are folders of installed packages inside `root`, which the copy lacks. `memory` is in megabytes.
    """

    command: str
    root: Path
    scratch: Path
    copy: Path
    lent: tuple[Path, ...]
    environment: Environment
    variables: Mapping[str, str]
    timeout: float
    memory: int
    cancel: Event | None

    @property
    def shell(self) -> list[str]:
        """For a POSIX system."""
        return [
            "/bin/sh",
            "-c",
            f'ulimit -c 0; ulimit -d {self.memory * 1024} 2>/dev/null; /bin/sh -c "$0"',
            self.command,
        ]


class Executor(Protocol):
    name: str

    def fault(self) -> str | None:
        """Why it cannot be used on this machine, with the cure."""

    def seen(self, scratch: Path) -> Path:
        """Where the command sees the scratch folder."""

    def execute(self, task: Task) -> Finished:
        """Raises CarvitError if the sandbox itself fails."""
