"""`carvit fix`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from rich import progress as bars

from ..errors import printable
from ..run import Progress, Run
from ..settings import MAX_ATTEMPTS, Mode
from . import options
from .interactive import review
from .summary import print_summary
from .terminal import Terminal, print_json, print_patch


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--diff", is_flag=True, help="Print the changes, and write nothing.")
@options.select
@click.option("--proposer", type=click.Choice(["auto", "rules", "model"]), help="`rules` never contacts a model.")
@click.option("--mode", type=click.Choice(["logic", "format"]), default="logic", show_default=True)
@click.option("--max-attempts", type=click.IntRange(1, MAX_ATTEMPTS), help="The model's attempts for each finding.")
@click.option("-i", "--interactive", is_flag=True, help="Afterwards, walk through the patches that need review.")
@options.output_format
def fix(
    paths: tuple[Path, ...], diff: bool, mode: Mode, interactive: bool, output_format: str, **settings: object
) -> None:
    """Fix findings in PATHS (default: here), in place."""
    if interactive and (diff or output_format == "json" or mode == "format"):
        raise click.UsageError("--interactive cannot be combined with --diff, --output-format json or --mode format.")
    # With --diff, stdout is a patch and nothing else.
    out, messages = Terminal(), Terminal(stderr=diff)
    was_interrupted = False
    with _progress() as progress:
        run = Run(settings, origin=options.FLAGS, write=not diff, judges_all=interactive, progress=progress)
        try:
            run.fix(paths or [Path()], mode)
        except KeyboardInterrupt:
            was_interrupted = True
            run.report.notices.append("Interrupted. Each file is either whole and fixed as shown, or untouched.")
    report = run.report
    if output_format == "json":
        print_json(report.to_json())
    else:
        for file in report.files:
            if diff and not sys.stdout.isatty():
                print_patch(file.diff, file.encoding)
            else:
                out.diff(file.diff)
        if interactive and not was_interrupted:
            review(run, out)
        print_summary(report, messages)
    sys.exit(130 if was_interrupted else report.exit_code)


@contextmanager
def _progress() -> Iterator[Progress]:
    console = Terminal(stderr=True).console
    columns = bars.SpinnerColumn(), bars.MofNCompleteColumn(), bars.TextColumn("{task.description}", markup=False)
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:
        task = display.add_task("Checking", total=None)
        yield lambda name, done, total: display.update(task, description=printable(name), completed=done, total=total)
