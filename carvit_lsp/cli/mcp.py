"""`carvit mcp`."""

from pathlib import Path

import click

from ..system.extras import require
from . import options


@click.command()
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="The folder that the tools stay inside. Default: here.",
)
@options.select
@click.option("--proposer", type=click.Choice(["auto", "rules", "model"]), help="`rules` never contacts a model.")
def mcp(root: Path, **settings: object) -> None:
    """Offer the guards to other agents, over MCP on stdio."""
    require("mcp")
    from ..agent.mcp_server import serve

    serve(root, settings)
