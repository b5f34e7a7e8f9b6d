"""Temporary folders that only the user can read, removed when the server exits."""

import shutil
import tempfile
from functools import cached_property
from pathlib import Path


class Scratch:
    def __init__(self) -> None:
        self._folders: list[Path] = []

    def new_folder(self) -> Path:
        self._folders.append(Path(tempfile.mkdtemp(prefix="carvit-")))
        return self._folders[-1]

    @cached_property
    def empty_project(self) -> Path:
        """The root for buffers that belong to no folder."""
        return self.new_folder()

    def remove(self) -> None:
        while self._folders:
            shutil.rmtree(self._folders.pop(), ignore_errors=True)
