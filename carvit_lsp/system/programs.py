"""Finding other programs, and writing commands for this system's shell."""

import os
import shlex
import subprocess
from collections.abc import Iterable
from pathlib import Path

IS_WINDOWS = os.name == "nt"

NOT_FROM_HERE = {"NoDefaultCurrentDirectoryInExePath": "1"} if IS_WINDOWS else {}
"""Without this variable, `cmd` looks for a program in the working folder first."""


def located(name: str, folders: Iterable[Path] | None = None) -> Path | None:
    """On PATH. Windows would also look in the working folder, which may be a project that is not trusted."""
    name += ".exe" * (IS_WINDOWS and not Path(name).suffix)
    places = map(Path, os.get_exec_path()) if folders is None else folders
    files = (folder / name for folder in places if folder.is_absolute())
    return next((file for file in files if os.access(file, os.X_OK) and file.is_file()), None)


def in_cmd(command: str) -> str:
    """The command line that has Windows' shell run a command just as it is written."""
    return f'"{Path(os.environ["SYSTEMROOT"], "System32", "cmd.exe")}" /d /s /c "{command}"'


def quoted(word: str) -> str:
    if not IS_WINDOWS:
        return shlex.quote(word)
    return f'"{word}"' if set(word) & set("&|<>()^,;=") else subprocess.list2cmdline([word])


def with_variable(name: str, value: str, command: str) -> str:
    return f'set "{name}={value}" && {command}' if IS_WINDOWS else f"{name}={shlex.quote(value)} {command}"
