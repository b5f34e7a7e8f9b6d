"""Options that several commands share."""

from collections.abc import Callable
from typing import TypeVar

import click

F = TypeVar("F", bound=Callable[..., object])

FLAGS = "the command line"


def _codes(flag: str, text: str) -> Callable[[F], F]:
    return click.option(flag, metavar="CODES", multiple=True, callback=lambda _c, _o, given: ",".join(given), help=text)


select = _codes("--select", "Ruff rules, separated by commas. Default: the project's own.")
extend_select = _codes("--extend-select", "These rules too.")
ignore = _codes("--ignore", "Not these rules.")
accept_changes = _codes(
    "--accept-changes", "Also accept the declared change in behaviour of these rules' fixes, or of ALL."
)


def output_format(*formats: str) -> Callable[[F], F]:
    return click.option("--output-format", type=click.Choice(["text", *formats]), default="text", show_default=True)


verify = click.option("--verify", metavar="COMMAND", help="Run this in a sandbox, before and after the change.")
sandbox = click.option(
    "--sandbox",
    type=click.Choice(["auto", "bubblewrap", "docker", "process"]),
    help="Where commands run. `process` is not isolated, and `auto` never picks it.",
)
no_cache = click.option(
    "-n", "--no-cache", "cache", flag_value=False, default=None, help="Neither read nor write the cache."
)
