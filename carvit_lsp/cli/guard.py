"""`carvit guard`."""

import sys
from pathlib import Path
from typing import BinaryIO

import click

from ..api import guard_file
from ..errors import SourceError
from ..files import SourceFile
from ..run import Run, absolute
from . import options
from .terminal import Terminal, print_json


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--patch", type=click.File("rb"), metavar="P.json", help="A JSON patch; - reads standard input.")
@click.option("--after", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="The whole new file.")
@options.select
@options.verify
@options.sandbox
@options.output_format("json")
def guard(file: Path, patch: BinaryIO | None, after: Path | None, output_format: str, **settings: object) -> None:
    """Judge a change to FILE. Writes nothing."""
    if (patch is None) == (after is None):
        raise click.UsageError("Give either --patch or --after.")
    try:
        new_text = SourceFile.read(after).text if after else None
    except SourceError as error:
        raise SourceError(f"{after}: {error}") from error
    run = Run(settings, origin=options.FLAGS, door="guard")
    verdict = guard_file(run, absolute(file), patch.read() if patch else None, new_text)
    for notice in run.report.notices:
        Terminal(stderr=True).say((notice, "yellow"))
    if output_format == "json":
        print_json(verdict.to_json())
    else:
        terminal = Terminal()
        terminal.verdict(verdict.verdict, verdict.guard, verdict.note)
        for assumption in verdict.assumptions:
            terminal.say((f"Assumes: {assumption}", "dim"), indent=2)
        terminal.receipts(verdict.receipts)
    sys.exit(0 if verdict.accepted else 1)
