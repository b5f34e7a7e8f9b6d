"""`carvit undo`."""

import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..core.errors import CarvitError
from ..core.settings import Settings
from ..system.config import load_config
from ..system.terminal import Terminal

if TYPE_CHECKING:
    from ..journal.undo import LastRun, Restoration


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("--rule", "--select", "rules", metavar="CODES", multiple=True, help="Only the fixes for these rules.")
@click.option("--partial", is_flag=True, help="Restore the files that have not been edited since, and name the rest.")
def undo(paths: tuple[Path, ...], rules: tuple[str, ...], partial: bool) -> None:
    """Take back what the last run wrote in this project, or only in PATHS.

    If any of those files has changed since, nothing is touched. Each undo goes one run further back.
    """
    from ..journal.runs import project_here
    from ..journal.undo import last_run

    project, terminal = project_here(), Terminal()
    settings = load_config(project).settings
    if not settings.journal.enabled:
        raise CarvitError("The journal is off, so the last run is not known. Set `journal.enabled` for later runs.")
    if not (last := last_run(project)):
        terminal.say(f"Nothing to undo in {project}.")
        sys.exit(1)
    run = f"`carvit {last.run.door}` of {time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(last.run.time))}"
    codes = tuple(code.strip().upper() for each in rules for code in each.split(",") if code.strip())
    chosen = _chosen(last, paths, codes, run)
    edited = [change.path for change in chosen if change.is_edited]
    if edited and (not partial or len(edited) == len(chosen)):
        if len(edited) < len(chosen):
            terminal.say("`carvit undo --partial` would restore the files that have not changed.")
        terminal.say((f"Not undone, and nothing was touched. These files have changed since {run}:", "bold"))
        for path in edited:
            terminal.say(_shown(path), indent=2)
        sys.exit(1)
    chosen = [change for change in chosen if not change.is_edited]
    if codes:
        _take_back_rules(terminal, last, chosen, codes, settings, run)
    else:
        _restore(terminal, last, chosen, settings, run, is_asked_for=bool(paths))
    if edited:
        terminal.say(("Left alone, because they have changed since:", "bold"))
        for path in edited:
            terminal.say(_shown(path), indent=2)
    sys.exit(bool(edited))


def _chosen(last: "LastRun", paths: Sequence[Path], codes: tuple[str, ...], run: str) -> list["Restoration"]:
    for path in paths:
        if not any(change.path.is_relative_to(path.resolve()) for change in last.changes):
            raise CarvitError(f"The last run, {run}, has no change to {path} to take back. Nothing was touched.")
    inside = [c for c in last.changes if not paths or any(c.path.is_relative_to(path.resolve()) for path in paths)]
    if codes and not (inside := [change for change in inside if last.codes_in(change, codes)]):
        raise CarvitError(f"The last run, {run}, has no fix for {', '.join(codes)} to take back. Nothing was touched.")
    return inside


def _restore(
    terminal: Terminal,
    last: "LastRun",
    chosen: Sequence["Restoration"],
    settings: Settings,
    run: str,
    *,
    is_asked_for: bool,
) -> None:
    from ..journal.keys import Keys

    pending = [change for change in chosen if not change.is_as_it_was]
    if len(chosen) < len(last.changes):
        fault = _fault(last, {change.path: change.original(Keys(settings)) for change in pending})
        if fault and is_asked_for:
            raise CarvitError(f"Not undone, because the run's other changes depend on it. {fault}")
        if fault:
            terminal.say((f"The files that stay as they are do not fit the restored ones. {fault}", "yellow"))
    last.restore(chosen, Keys(settings))
    for change in pending:
        terminal.say("Removed " if change.first is None else "Restored ", _shown(change.path))
    if count := len(pending):
        terminal.say((f"Undid {run} in {count} file{'s' * (count != 1)}.", "bold"))
    else:
        terminal.say(f"Every file is already as it was before {run}.")


def _take_back_rules(
    terminal: Terminal,
    last: "LastRun",
    chosen: Sequence["Restoration"],
    codes: tuple[str, ...],
    settings: Settings,
    run: str,
) -> None:
    from ..batch.redoing import Redo, redone
    from ..fixer.fixer import Fixer
    from ..journal.keys import Keys

    contents, lost = dict[Path, bytes](), 0
    for root, setup in last.setups.items():
        files = [
            Redo(c.path, c.original(Keys(settings)) or b"", c.path.read_bytes(), c.fixes, last.undone_with(c, codes))
            for c in chosen
            if c.root == root
        ]
        made, more = redone(Fixer(root, load_config(root, setup).settings), files)
        contents, lost = contents | made, lost + more
    if fault := _fault(last, contents):
        raise CarvitError(f"Not undone, because the run's other changes depend on it. {fault}")
    last.replace(chosen, contents, codes, settings)
    for path in contents:
        terminal.say("Rewrote ", _shown(path))
    if lost:
        terminal.say(f"{lost} other {'fixes' if lost > 1 else 'fix'} depended on those, and went with them.")
    count = len(contents)
    terminal.say((f"Undid the fixes for {', '.join(codes)} by {run} in {count} file{'s' * (count != 1)}.", "bold"))


def _fault(last: "LastRun", contents: Mapping[Path, bytes | None]) -> str | None:
    """What could no longer be imported if only these files were changed."""
    from ..edits.changes import FileChange, judge_change
    from ..edits.importing import broken_imports
    from ..guards.conditions import other_files
    from ..project import Index

    changes = [FileChange(path, path.read_bytes() if path.exists() else None, data) for path, data in contents.items()]
    index = Index(last.run.root)
    verdicts = broken_imports(index, {change.path: change.texts for change in changes if change.is_python})
    for change in (change for change in last.changes if change.path.is_file() and not verdicts):
        rest = FileChange(change.path, change.data, contents.get(change.path, change.path.read_bytes()))
        if rest.is_python and rest.before != rest.after:
            if (verdict := judge_change(index, rest, (), None)).guard == other_files.ID:
                return f"{index.name(change.path)}: {verdict.note}"
    return next((verdict.note for verdict in verdicts.values()), None)


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
