"""`carvit stats`."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click
from rich.cells import cell_len

from ..core.errors import printable
from ..system.config import load_config
from ..system.terminal import Terminal, print_json
from . import options

_FIGURES = {
    "findings": ("Findings", "{:,}"),
    "attempts": ("Attempts", "{:,}"),
    "successes": ("Successes", "{:,}"),
    "by_candidate": ("Passes by candidate", "{:,}"),
    "review": ("For review", "{:,}"),
    "rejected": ("Rejected", "{:,}"),
    "first_try_rate": ("First-try rate", "{:.0%}"),
    "mean_attempts": ("Mean attempts", "{:.2f}"),
    "mean_seconds": ("Mean seconds", "{:.3f}"),
    "tokens_read": ("Tokens read", "{:,}"),
    "tokens_written": ("Tokens written", "{:,}"),
}


@click.command()
@click.option("--all", "everywhere", is_flag=True, help="Every project on this machine, not only this one.")
@click.option(
    "--export",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    metavar="FILE",
    help="Instead, write the accepted attempts to FILE as JSONL samples; - prints them.",
)
@options.output_format("json")
def stats(everywhere: bool, export: Path | None, output_format: str) -> None:
    """Sum up the attempts in the journal."""
    from ..journal.runs import project_here
    from ..journal.stats import statistics

    project = None if everywhere else project_here()
    if export:
        _export(project, export, output_format)
    elif output_format == "json":
        print_json(statistics(project))
    else:
        _print_figures(Terminal(), statistics(project))
    if not load_config(project_here()).settings.journal.enabled:
        Terminal(stderr=True).say(("The journal is off, so new attempts are not stored.", "yellow"))


def _export(project: Path | None, file: Path, output_format: str) -> None:
    from ..samples.export import write_samples

    is_piped, console = file == Path("-"), Terminal(stderr=True).console
    with console.status("Judging each sample again") if console.is_terminal and not is_piped else nullcontext():
        counts = write_samples(project, file)
    if output_format == "json":
        print_json(counts, stderr=is_piped)
        return
    terminal, place = Terminal(stderr=is_piped), "standard output" if is_piped else file
    terminal.say(f"Wrote {counts['samples']} sample{'s' * (counts['samples'] != 1)} to {place}.")
    if counts["without_context"]:
        terminal.say(f"{counts['without_context']} of them cannot be replayed: the project has changed too much since.")
    if counts["left_out"]:
        terminal.say(f"Left out {counts['left_out']} that this Python cannot parse.")


def _print_figures(terminal: Terminal, data: dict[str, Any]) -> None:
    where = data["project"] or "all projects"
    if not data["total"]["findings"]:
        terminal.say(f"No attempts in the journal for {where}.")
        return
    doors = ", ".join(f"{door} {count:,}" for door, count in data["doors"].items())
    terminal.say((f"Findings in {where}", "bold"), f" ({doors})")
    proposers = [("Built-in rules", data["rules"]), *data["models"].items(), ("Callers", data["callers"])]
    shown = [(name, figures) for name, figures in proposers if figures["findings"]]
    shown += [("Total", data["total"])] * (len(shown) > 1)
    rows = ([label, *(form.format(figures[key]) for _, figures in shown)] for key, (label, form) in _FIGURES.items())
    _print_table(terminal, ["", *(name for name, _ in shown)], rows)
    for kind in ("guard", "rule", "model"):
        rejected, doubted = data["rejections"][f"by_{kind}"], data["reviews"][f"by_{kind}"]
        if names := list(rejected | doubted):
            rows = ([name, f"{rejected.get(name, 0):,}", f"{doubted.get(name, 0):,}"] for name in names)
            _print_table(terminal, [f"Attempts by {kind}", "Rejected", "For review"], rows)


def _print_table(terminal: Terminal, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """No figure or name is cut to fit, as it would be in rich's tables."""
    cells = [list(map(printable, row)) for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    terminal.say()
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        line = "  ".join([row[0] + gaps[0], *map(str.__add__, gaps[1:], row[1:])])
        terminal.say((line, "bold" if row is cells[0] else ""))
