"""`carvit undo`."""

import sys
import time
from pathlib import Path

import click

from ..core.errors import CarvitError
from ..system.config import load_config
from ..system.terminal import Terminal


@click.command()
def undo() -> None:
    """Restore the files that the last run wrote in this project.

    If any of them has changed since, nothing is touched. Each undo goes one run further back.
    """
    from ..journal.keys import Keys
    from ..journal.runs import project_here
    from ..journal.undo import undo_last

    project, terminal = project_here(), Terminal()
    settings = load_config(project).settings
    if not settings.journal.enabled:
        raise CarvitError("The journal is off, so the last run is not known. Set `journal.enabled` for later runs.")
    if not (done := undo_last(project, Keys(settings))):
        terminal.say(f"Nothing to undo in {project}.")
        sys.exit(1)
    run = f"`carvit {done.run.door}` of {time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(done.run.time))}"
    if done.edited:
        terminal.say((f"Not undone, and nothing was touched. These files have changed since {run}:", "bold"))
        for path in done.edited:
            terminal.say(_shown(path), indent=2)
        sys.exit(1)
    for change in done.restored:
        terminal.say("Removed " if change.first is None else "Restored ", _shown(change.path))
    if count := len(done.restored):
        terminal.say((f"Undid {run} in {count} file{'s' * (count != 1)}.", "bold"))
    else:
        terminal.say(f"Every file is already as it was before {run}.")


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
