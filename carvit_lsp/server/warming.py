"""Does the slow part of a project's first fix ahead of time, so that it does not use up a save's deadline."""

import contextlib
import importlib
from threading import Thread
from weakref import WeakSet

from ..errors import CarvitError
from ..fixer import Fixer
from .projects import Project


class Warmer:
    def __init__(self) -> None:
        self._warmed: WeakSet[Fixer] = WeakSet()

    def warm(self, project: Project) -> None:
        if project.fixer not in self._warmed:
            self._warmed.add(project.fixer)
            Thread(target=_warm, args=(project.fixer,), daemon=True).start()


def _warm(fixer: Fixer) -> None:
    importlib.import_module("libcst")
    with (
        contextlib.suppress(CarvitError, OSError),
        fixer.index.lock,
    ):  # The first fix meets the same error, and reports it.
        _ = fixer.index.layout
