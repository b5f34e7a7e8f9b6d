"""The Python front door."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from .errors import CarvitError, SourceError
from .files import SourceFile, check_size
from .fixer import Fixer
from .guards import PATCH_GUARD
from .patch import Patch, PatchError
from .report import Report
from .run import Run, absolute
from .settings import Mode
from .source import BOM
from .verdict import Verdict, fault

AnyPath = str | os.PathLike[str]


def fix(paths: AnyPath | Iterable[AnyPath], *, diff: bool = False, mode: Mode = "logic", **settings: object) -> Report:
    """Does what `carvit fix` does. With `diff`, writes nothing. Other keywords are settings, such as `select`."""
    if mode not in ("logic", "format"):
        raise CarvitError(f"`mode` must be logic or format, not {mode!r}.")
    named = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    return Run(settings, write=not diff).fix([Path(path) for path in named], mode)


def guard(path: AnyPath, patch: object = None, *, after: str | None = None, **settings: object) -> Verdict:
    """Judges a change to a file, and writes nothing. Give a patch, as a list or JSON text, or the whole new text."""
    if (patch is None) == (after is None):
        raise CarvitError("Give either a patch or the new text.")
    file = absolute(Path(path))
    return judge_file(Run(settings).fixer_for(file), file, patch, after)


def judge_file(fixer: Fixer, path: Path, patch: object, after: str | None) -> Verdict:
    try:
        snapshot = fixer.check(path, SourceFile.read(path).text)
        _ = snapshot.module  # Raises if the old text cannot be judged.
    except SourceError as error:
        raise SourceError(f"{path}: {error}") from error
    try:
        if after is None:
            after = Patch.from_json(json.loads(patch) if isinstance(patch, (str, bytes)) else patch).apply(
                snapshot.source
            )
    except PatchError as error:
        return Verdict.of(fault(PATCH_GUARD, None, str(error)))
    except (ValueError, RecursionError) as error:
        raise CarvitError(f"The patch is not valid JSON: {error}") from error
    check_size(len(after))
    return fixer.judge(snapshot, after.removeprefix(BOM))
