"""`carvit receipt`."""

import json
import sys
from pathlib import Path

import click
from rich.table import Table
from rich.text import Text

from ..batch.run import absolute
from ..core.errors import CarvitError, SourceError
from ..core.receipt import FORMAT_VERSION, Receipt, code_span
from ..project import find_root
from ..receipts import Runner, difference
from ..system.config import load_config
from ..system.files import SourceFile
from ..system.programs import quoted
from ..system.terminal import Terminal, print_json
from . import options

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("before", type=_FILE)
@click.argument("after", type=_FILE)
@options.verify
@options.sandbox
@options.output_format("markdown", "json")
def receipt(before: Path, after: Path, output_format: str, **settings: object) -> None:
    """Run two versions of a file, and show the runs side by side.

    AFTER runs in the place of BEFORE, in a copy of its project. Two stored receipts, as .json files, are only shown.
    """
    stored = [path.suffix == ".json" for path in (before, after)]
    if any(stored) and (not all(stored) or settings["verify"]):
        raise click.UsageError("Give two Python files, or two stored receipts without --verify.")
    old, new = (_stored(before, 0), _stored(after, -1)) if any(stored) else _runs(before, after, settings)
    found = difference(old, new)
    if old.exit_code is None and not found:
        found = "neither finished, so they cannot be compared"
    what = "output" if old.tests is None else "test outcomes"
    conclusion = f"Not the same: {found}." if found else f"The same {what} and exit code."
    if output_format == "json":
        pair = {"before": old.to_json(), "after": new.to_json()}
        print_json({"version": FORMAT_VERSION, "same": not found, "difference": found, **pair})
    elif output_format == "markdown":
        summary = f"Not the same: {code_span(found.replace('`', chr(39)))}" if found else conclusion
        click.echo("\n".join([old.markdown("Before"), new.markdown("After"), summary]))
    else:
        terminal = Terminal()
        _print_side_by_side(terminal, old, new)
        terminal.say((conclusion, "red" if found else "green"))
    sys.exit(1 if found else 0)


def _runs(before: Path, after: Path, settings: dict[str, object]) -> tuple[Receipt, Receipt]:
    path, versions = absolute(before), [_read(before), _read(after)]
    root = find_root(path, Path.cwd())
    root = root if path.is_relative_to(root) else path.parent
    config = load_config(root, settings, options.FLAGS)
    for warning in config.warnings:
        Terminal(stderr=True).say((warning, "yellow"))
    name = str(path.relative_to(root))
    command = str(settings["verify"] or f"python {quoted('./' * name.startswith('-') + name)}")
    runner = Runner(root, config.settings)
    old, new = (runner.run(command, {path: data}) for data in versions)
    return old, new


def _read(path: Path) -> bytes:
    try:
        return SourceFile.read(path).data
    except SourceError as error:
        raise SourceError(f"{path}: {error}") from error


def _stored(path: Path, side: int) -> Receipt:
    """A receipt, or one side of what `receipt` or `guard` printed."""
    try:
        data = json.loads(path.read_bytes())
        match data:
            case {"before": first, "after": second} | {"receipts": [first, second]}:
                data = (first, second)[side]
        return Receipt.from_json(data)
    except (OSError, ValueError, RecursionError, CarvitError) as error:
        raise CarvitError(f"{path}: {error}") from error


def _print_side_by_side(terminal: Terminal, old: Receipt, new: Receipt) -> None:
    table = Table(expand=True)
    table.add_column(style="bold", no_wrap=True)
    for title in ("Before", "After"):
        table.add_column(title, ratio=1, overflow="fold")
    first, second = old.facts(), new.facts()
    for name in first | second:
        table.add_row(name, *(Text(terminal.shown(facts.get(name, ""))) for facts in (first, second)))
    table.add_section()
    outputs = [receipt.output.replace("\r\n", "\n").removesuffix("\n").split("\n") for receipt in (old, new)]
    cells = (
        Text("\n").join(Text(terminal.shown(line), "" if line in others else style) for line in lines)
        for lines, others, style in zip(outputs, map(set, reversed(outputs)), ("red", "green"), strict=True)
    )
    table.add_row("Output", *cells)
    terminal.console.print(table, soft_wrap=False)
