"""Finds the changes after which a module can no longer be imported."""

from collections.abc import Mapping
from pathlib import Path

from ..core.verdict import Verdict, fault
from ..project import Index
from ..project.import_failures import Failure, import_failures
from ..project.layout import location_of

GUARD = "importing"


def broken_imports(index: Index, texts: Mapping[Path, tuple[str | None, str | None]]) -> dict[Path, Verdict]:
    """`texts` has the old and the new code of each file. The index keeps the new until a refresh."""
    modules = {path.resolve(): (path, old, new) for path, (old, new) in texts.items() if path.suffix == ".py"}
    written = [file for file, (_, _, new) in modules.items() if new is not None]

    def failures(side: int) -> dict[tuple[tuple[str, ...], Path, str], Failure]:
        for file, (_, *versions) in modules.items():
            if versions[1] is not None:
                index.put(file, versions[side] or "")
        return import_failures(index, written)

    with index.answering():
        if not (after := failures(1)):
            return {}
        was_broken, verdicts = {entry for entry, _, _ in failures(0)}, dict[Path, Verdict]()
        failures(1)
    for (entry, _, _), failure in after.items():
        culprits = [file for file in written if file == failure.file or location_of(file) in failure.loading]
        for file in sorted(culprits, key=lambda file: file != failure.file)[:1] if entry not in was_broken else ():
            place = f"`{index.name(failure.file)}:{failure.line}`"
            advice = " Restore the order of the imports, or break their circle." * (len(failure.loading) > 1)
            note = f"`import {failure.entry}` would fail: {place} {failure.what}.{advice}"
            verdicts.setdefault(
                modules[file][0], Verdict.of(fault(GUARD, failure.line if file == failure.file else None, note))
            )
    return verdicts
