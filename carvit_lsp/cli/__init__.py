"""The `carvit` command."""

import sys
from typing import Any

import click

from ..errors import CarvitError, printable
from ..report import INTERRUPTED
from .doctor import doctor
from .fix import fix
from .guard import guard


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CarvitError as error:
            click.echo(f"carvit: {printable(str(error))}", err=True)
            sys.exit(2)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)


@click.group(cls=_Commands, commands=[fix, guard, doctor], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="carvit-lsp", prog_name="carvit")
def carvit() -> None:
    """Fixes ruff findings, and applies a fix only if guards show that it keeps the code's meaning."""


@carvit.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def server() -> None:
    """Run the language server on stdio."""
    from ..server import main as serve

    serve([])


def main() -> None:
    carvit(prog_name="carvit")
