"""Puts back what the last run wrote: every file, or none."""

import contextlib
import os
import stat
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import CarvitError
from .keys import Keys
from .runs import StoredRun, runs_in, stored_path
from .store import Store, digest, is_incomplete, readable, writable


@dataclass
class Restoration:
    """All of a run's writes to one file. States are digests, or None for no file."""

    path: Path
    first: bytes | None
    mode: int | None
    new_folders: int
    last: bytes | None = None
    before_last: bytes | None = None
    """What a run that was killed just before its last write has left."""
    states: set[bytes | None] = field(default_factory=set)
    is_mixed: bool = False
    """Whether someone else changed the file between two of the writes."""
    data: bytes | None = None


@dataclass(frozen=True)
class Undoing:
    """`edited` are the files that have changed since. Unless it is empty, nothing was touched."""

    run: StoredRun
    restored: Sequence[Restoration] = ()
    edited: Sequence[Path] = ()


def undo_last(project: Path, keys: Keys) -> Undoing | None:
    """None if no run is left to undo."""
    with readable() as store:
        if not (found := _last_run(store, project)):
            return None
    run, changes = found
    if not changes:
        _forget(run)
        raise CarvitError(
            f"The last run, `carvit {run.door}`, cannot be undone: the journal could not keep all of its files. "
            "Nothing was touched. Another `carvit undo` goes on to the run before it."
        )
    states = {change.path: _state(change.path) for change in changes}
    pending = [change for change in changes if states[change.path] != change.first]
    if edited := [c.path for c in pending if c.is_mixed or states[c.path] not in (c.last, c.before_last)]:
        return Undoing(run, edited=edited)
    _restore(pending, keys)
    try:
        _forget(run)
    except CarvitError as error:
        raise CarvitError(f"The files are restored, but the run is still the journal's last. {error}") from error
    return Undoing(run, pending)


def _last_run(store: Store, project: Path) -> tuple[StoredRun, list[Restoration]] | None:
    """A run that cannot be undone comes without changes."""
    runs = runs_in(store, project)
    dropped = [run for run in runs.values() if run.is_dropped]
    for (number,) in store.rows("SELECT run FROM writes GROUP BY run ORDER BY max(id) DESC"):
        if run := runs.get(number):
            if dropped and dropped[-1].id > number:
                break
            if is_incomplete(run.name):
                return run, []
            if changes := _changes(store, run):
                return run, changes
    return (dropped[-1], []) if dropped else None


def _changes(store: Store, run: StoredRun) -> list[Restoration]:
    query = (
        "SELECT path, old, new, mode, folders FROM writes JOIN runs ON runs.id = run WHERE name = ? ORDER BY writes.id"
    )
    files: dict[bytes, Restoration] = {}
    for name, old, new, mode, folders in store.rows(query, run.name):
        change = files.setdefault(name, Restoration(stored_path(name), old, mode, folders, states={old}))
        change.is_mixed |= old not in change.states
        change.before_last, change.last = old, new
        change.states.add(new)
    changes = [change for change in files.values() if change.first != change.last or _is_unfinished(change)]
    for change in changes:
        change.data = change.first and store.text(change.first)
    return changes


def _is_unfinished(change: Restoration) -> bool:
    return _state(change.path) == change.before_last


def _state(path: Path) -> bytes | None:
    """Empty for what no run can have written: a link, a folder, or a file that is now reached through a link."""
    try:
        if path.resolve() != path or (path.exists() and not path.is_file()):
            return b""
        return digest(path.read_bytes()) if path.exists() else None
    except OSError as error:
        raise CarvitError(f"Cannot read {path}: {error.strerror}. Nothing was touched.") from error


def _restore(changes: Sequence[Restoration], keys: Keys) -> None:
    """All is written aside first, so that a full disk or a read-only folder stops it before any file has changed."""
    with contextlib.ExitStack() as cleanup:
        outlook = "Nothing was touched."
        try:
            staged = {}
            for change in changes:
                staged[change.path] = _staged(change, keys, cleanup)
            outlook = "Run `carvit undo` again for the rest."
            for change in changes:
                if change.data is None:
                    change.path.unlink()
                else:
                    staged[change.path].replace(change.path)
        except OSError as error:
            raise CarvitError(f"Cannot restore {change.path}: {error.strerror}. {outlook}") from error
    for folder in sorted({f for change in changes for f in change.path.parents[: change.new_folders]}, reverse=True):
        with contextlib.suppress(OSError):  # It holds something else by now.
            folder.rmdir()


def _staged(change: Restoration, keys: Keys, cleanup: contextlib.ExitStack) -> Path:
    """A file beside the target with the old bytes. For a file to remove, it only shows that the folder is writable."""
    data = change.data or b""
    if change.first and digest(data) != change.first and digest(data := keys.restored(data)) != change.first:
        raise CarvitError(
            f"Cannot restore {change.path}: it held the model's key, which the journal does not keep. "
            "Set `model.api-key` and `model.url` as they were. Nothing was touched."
        )
    change.path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(prefix=".carvit-", dir=change.path.parent)
    scratch = Path(name)
    cleanup.callback(scratch.unlink, missing_ok=True)
    with os.fdopen(descriptor, "wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(descriptor)
    status = change.path.stat() if change.path.exists() else None
    if status and hasattr(os, "chown"):
        with contextlib.suppress(PermissionError):
            os.chown(scratch, status.st_uid, status.st_gid)
    scratch.chmod(stat.S_IMODE(status.st_mode) if status else change.mode or 0o644)
    return scratch


def _forget(run: StoredRun) -> None:
    with writable() as store:
        store.drop_writes(run.id)
        store.rows("UPDATE runs SET is_dropped = 0 WHERE name = ?", run.name)
