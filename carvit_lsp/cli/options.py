"""Options that several commands share."""

import click

FLAGS = "the command line"

select = click.option(
    "--select",
    metavar="CODES",
    multiple=True,
    callback=lambda _context, _option, values: ",".join(values),
    help="Ruff rules, separated by commas. Default: the project's own.",
)
output_format = click.option("--output-format", type=click.Choice(["text", "json"]), default="text", show_default=True)
