"""Options that several commands share."""

from collections.abc import Callable
from typing import TypeVar

import click

F = TypeVar("F", bound=Callable[..., object])

FLAGS = "the command line"

select = click.option(
    "--select",
    metavar="CODES",
    multiple=True,
    callback=lambda _context, _option, values: ",".join(values),
    help="Ruff rules, separated by commas. Default: the project's own.",
)


accept_changes = click.option(
    "--accept-changes",
    metavar="CODES",
    multiple=True,
    callback=lambda _context, _option, values: ",".join(values),
    help="Also accept the declared change in behaviour of these rules' fixes, or of ALL.",
)


def output_format(*formats: str) -> Callable[[F], F]:
    return click.option("--output-format", type=click.Choice(["text", *formats]), default="text", show_default=True)


verify = click.option("--verify", metavar="COMMAND", help="Run this in a sandbox, before and after the change.")
sandbox = click.option(
    "--sandbox",
    type=click.Choice(["auto", "bubblewrap", "docker", "process"]),
    help="Where commands run. `process` is not isolated, and `auto` never picks it.",
)
