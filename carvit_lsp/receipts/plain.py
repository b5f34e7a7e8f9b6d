"""Runs as a plain process, in the copy. Not isolated: the command can do whatever the user can."""

import dataclasses
import os
import re
from contextlib import suppress
from pathlib import Path

from ..core.receipt import NOT_ISOLATED
from ..system.programs import IS_WINDOWS, NOT_FROM_HERE, in_cmd
from .executor import INSIDE, Task
from .process import Finished, run_process


class Plain:
    name = NOT_ISOLATED

    def fault(self) -> str | None:
        return None

    def seen(self, scratch: Path) -> Path:
        return scratch

    def execute(self, task: Task) -> Finished:
        root, copy = str(task.root), str(task.copy)
        for folder in task.lent:
            if not (link := task.copy / folder.relative_to(task.root)).exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                with suppress(OSError):  # Windows allows few users to make links. Python is started by its own path.
                    link.symlink_to(folder, target_is_directory=True)

        def moved(text: str) -> str:
            return re.sub(rf"(?<![\w./\\-]){re.escape(root)}(?![\w.-])", lambda _: copy, text)

        def as_if_in_place(output: bytes) -> bytes:
            for old, new in ((copy, root), (str(task.scratch), str(INSIDE))):
                for slashes in ("\\", "\\\\", "/") if IS_WINDOWS else ("\\",):  # As written, and as in a `repr`.
                    had, has = (os.fsencode(each.replace("\\", slashes)) for each in (old, new))
                    output = output.replace(had, has)
            return output.replace(b"\r\n", b"\n") if IS_WINDOWS else output

        variables = {
            **task.variables,
            "PYTHONPATH": moved(task.variables["PYTHONPATH"]),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP") if IS_WINDOWS else ("TMPDIR",), str(task.scratch / "tmp")),
            **dict.fromkeys(("USERPROFILE", "APPDATA", "LOCALAPPDATA") * IS_WINDOWS, str(task.scratch / "home")),
            **NOT_FROM_HERE,
            "CARVIT_ROOT": root,
            "CARVIT_COPY": copy,
        }
        task = dataclasses.replace(task, command=moved(task.command))
        return run_process(
            in_cmd(task.command) if IS_WINDOWS else task.shell,
            cwd=task.copy,
            env=variables,
            timeout=task.timeout,
            memory=task.memory,
            cancel=task.cancel,
            rewrite=as_if_in_place,
        )
