"""`carvit fix`."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from ..batch.engine import Progress
from ..batch.report import Report
from ..batch.run import Run
from ..core.errors import printable
from ..core.settings import MAX_ATTEMPTS, Mode
from ..system.terminal import Terminal, print_bytes, print_json
from . import annotations, options
from .interactive import Review, print_change
from .summary import print_summary

_STDIN = Path("-")


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("--diff", is_flag=True, help="Print the changes, and write nothing.")
@click.option("-i", "--interactive", is_flag=True, help="Afterwards, walk through the patches that need review.")
@options.select
@options.accept_changes
@click.option("--proposer", type=click.Choice(["auto", "rules", "model"]), help="`rules` never contacts a model.")
@click.option(
    "--mode", type=click.Choice(["logic", "format"]), default="logic", help="Fix findings (default), or format."
)
@click.option(
    "--max-attempts", type=click.IntRange(1, MAX_ATTEMPTS), metavar="N", help="The model's attempts for each finding."
)
@click.option("-j", "--jobs", type=click.IntRange(0), metavar="N", help="Processes to use. Default: one for each core.")
@click.option("--since", metavar="REV", help="Only files that are new or changed since this git revision.")
@click.option("--force-exclude", is_flag=True, help="Apply ruff's excludes to named files too.")
@click.option(
    "--stdin-filename", type=click.Path(dir_okay=False, path_type=Path), help="The file that the input stands for."
)
@options.verify
@options.sandbox
@options.output_format("json", "sarif", "github")
def fix(
    paths: tuple[Path, ...],
    diff: bool,
    interactive: bool,
    mode: Mode,
    since: str | None,
    force_exclude: bool,
    stdin_filename: Path | None,
    output_format: str,
    **settings: object,
) -> None:
    """Fix findings in PATHS (default: here), in place.

    With the path -, read a file from standard input and print the fixed file.
    """
    is_filter = _STDIN in paths or stdin_filename is not None
    if is_filter and (set(paths) - {_STDIN} or since is not None):
        raise click.UsageError("Standard input cannot be combined with other paths or --since.")
    if is_filter and stdin_filename is None:
        raise click.UsageError("Give --stdin-filename too: a verdict depends on the file's place in its project.")
    if interactive and (diff or is_filter or output_format != "text" or mode == "format"):
        raise click.UsageError("--interactive cannot be combined with --diff, --output-format, --mode format or -.")

    gc.set_threshold(200_000, 20, 100)  # Syntax trees are most of the heap, and are not worth scanning often.
    run = Run(settings, origin=options.FLAGS, write=not diff, judges_all=interactive)
    if stdin_filename:
        fixed = run.fix_bytes(stdin_filename, sys.stdin.buffer.read(), mode, force_exclude=force_exclude)
        print_bytes(b"" if diff else fixed)
    else:
        try:
            with _progress() as (run.progress, run.announce):
                run.fix(paths or [Path()], mode, since=since, force_exclude=force_exclude)
        except KeyboardInterrupt:
            run.report.interrupted = True
            run.report.notices.append("Interrupted. Each file is either whole and fixed as shown, or untouched.")

    if output_format == "text" and (diff or not is_filter):
        _print_changes(run, is_patch=diff and not sys.stdout.isatty())
    if interactive and not run.report.interrupted:
        Review(run, Terminal()).walk()
    report = run.outcome()
    if output_format == "text":
        # Where stdout is a patch or a file, it is nothing else.
        print_summary(report, Terminal(stderr=diff or is_filter), offers_review=not (interactive or is_filter))
    else:
        _print_report(report, output_format, stderr=is_filter and not diff)
    sys.exit(report.exit_code)


def _print_changes(run: Run, is_patch: bool) -> None:
    terminal = Terminal()
    for file in run.files:
        if is_patch:
            print_bytes(file.report.diff_bytes)
        else:
            print_change(terminal, file, file.original, file.saved)


def _print_report(report: Report, output_format: str, stderr: bool) -> None:
    if output_format == "github":
        for command in annotations.github(report):
            click.echo(command, err=stderr)
    else:
        print_json(annotations.sarif(report) if output_format == "sarif" else report.to_json(), stderr=stderr)


@contextmanager
def _progress() -> Iterator[tuple[Progress, Callable[[str], None]]]:
    """A log gets no bar, but a line for each run of the `verify` command, which may take minutes."""
    console = (terminal := Terminal(stderr=True)).console
    if not console.is_terminal:
        yield lambda name, done, total: None, terminal.say
        return
    from rich import progress as bars

    columns = bars.SpinnerColumn(), bars.MofNCompleteColumn(), bars.TextColumn("{task.description}", markup=False)
    with bars.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False
    ) as display:
        task = display.add_task("Checking", total=None)

        def show(name: str, done: int = 0, total: int = 1) -> None:
            display.update(task, description=printable(name), completed=done, total=total)

        yield show, show
