"""Which of the journal's runs belong to a project."""

import json
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ..project import find_root
from .store import Store


@dataclass(frozen=True)
class StoredRun:
    """One run's part in one project. `setup` has the settings that a verdict depends on, the guards' digest,
    and for each file the rules that have been `undone`."""

    id: int
    name: str
    root: Path
    door: str
    time: float
    model: str
    setup: dict[str, Any]
    is_dropped: bool

    @property
    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in self.setup.items() if name not in ("guards", "undone")}


def project_here() -> Path:
    return find_root(Path.cwd(), Path.cwd())


def runs_in(store: Store, project: Path | None) -> dict[int, StoredRun]:
    """The runs in a project, and those that were started in it for a project inside it. With None, every run."""

    @cache
    def is_here(root: Path, folder: Path) -> bool:
        if project is None or root == project:
            return True
        return root.is_relative_to(project) and project in (find_root(root, root), find_root(folder, folder))

    query = "SELECT id, name, root, folder, door, time, model, setup, is_dropped FROM runs ORDER BY id"
    return {
        number: StoredRun(number, name, stored_path(root), door, time, model, json.loads(setup), bool(is_dropped))
        for number, name, root, folder, door, time, model, setup, is_dropped in store.rows(query)
        if is_here(stored_path(root), stored_path(folder))
    }


def stored_path(name: bytes) -> Path:
    return Path(os.fsdecode(name))
