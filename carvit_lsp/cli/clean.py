"""`carvit clean`."""

import click

from ..core.errors import CarvitError
from ..system import cache
from ..system.terminal import Terminal


@click.command()
def clean() -> None:
    """Empty the cache, for all projects. The journal stays."""
    try:
        was_there = cache.clean()
    except OSError as error:
        raise CarvitError(f"Cannot remove {error.filename}: {error.strerror}.") from error
    Terminal().say(f"Removed the cache at {cache.folder()}" if was_there else "The cache is empty already.")
