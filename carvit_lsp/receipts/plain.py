"""Runs as a plain process, in the copy. Not isolated: the command can do whatever the user can."""

import dataclasses
import os
import re
from pathlib import Path

from ..core.receipt import NOT_ISOLATED
from .executor import INSIDE, Task
from .process import Finished, run_process


class Plain:
    name = NOT_ISOLATED

    def fault(self) -> str | None:
        return None if os.name == "posix" else "Commands need a POSIX shell. On Windows, use WSL."

    def seen(self, scratch: Path) -> Path:
        return scratch

    def execute(self, task: Task) -> Finished:
        root, copy = str(task.root), str(task.copy)
        for folder in task.lent:
            if not (link := task.copy / folder.relative_to(task.root)).exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(folder)

        def moved(text: str) -> str:
            return re.sub(rf"(?<![\w./-]){re.escape(root)}(?![\w.-])", lambda _: copy, text)

        def as_if_in_place(output: bytes) -> bytes:
            output = output.replace(os.fsencode(copy), os.fsencode(root))
            return output.replace(os.fsencode(task.scratch), os.fsencode(INSIDE))

        variables = {
            **task.variables,
            "PYTHONPATH": moved(task.variables["PYTHONPATH"]),
            "TMPDIR": str(task.scratch / "tmp"),
            "CARVIT_ROOT": root,
            "CARVIT_COPY": copy,
        }
        return run_process(
            dataclasses.replace(task, command=moved(task.command)).shell,
            cwd=task.copy,
            env=variables,
            timeout=task.timeout,
            memory=task.memory,
            cancel=task.cancel,
            rewrite=as_if_in_place,
        )
