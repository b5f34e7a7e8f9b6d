"""`carvit replay`."""

import sys
from collections import Counter
from typing import TYPE_CHECKING, BinaryIO

import click

from ..core.errors import CarvitError
from ..system.config import load_config
from ..system.terminal import Terminal, print_json
from . import options

if TYPE_CHECKING:
    from ..samples.replay import Replayed

_JSON_VERSION = 1
_COMPARISONS = ("same", "changed", "skipped")


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--run", "runs", is_flag=True, help="Also check in a sandbox that each fix keeps what is printed.")
@options.sandbox
@options.output_format("json")
def replay(file: BinaryIO, runs: bool, output_format: str, **settings: object) -> None:
    """Judge the samples in FILE again, and report every changed verdict.

    `carvit stats --export FILE` writes such a file.
    """
    from ..core.receipt import NOT_ISOLATED
    from ..journal.runs import project_here
    from ..receipts import Runner
    from ..samples.replay import replay_samples

    name, terminal, runner = getattr(file, "name", "<stdin>"), Terminal(), None
    if runs:
        config = load_config(project_here(), settings, options.FLAGS)
        runner = Runner(project_here(), config.settings)
        exposed = ["The samples run as plain processes, not isolated."] * (config.settings.sandbox == NOT_ISOLATED)
        for warning in (*config.warnings, *exposed):
            Terminal(stderr=True).say((warning, "yellow"))
    verdicts: Counter[str] = Counter()
    outputs: Counter[str | None] = Counter()
    notable = []
    for replayed in replay_samples(file, runner):
        verdicts[replayed.status] += 1
        outputs[replayed.output] += 1
        if replayed.status != "same" or replayed.output not in ("same", None):
            notable.append(replayed.to_json())
            if output_format == "text":
                _print_replayed(terminal, name, replayed)
    if not verdicts:
        raise CarvitError(f"{name} holds no samples. `carvit stats --export FILE` writes some.")
    total = verdicts.total() - verdicts["invalid"]
    if output_format == "json":
        counts = {status: verdicts[status] for status in (*_COMPARISONS, "invalid")}
        ran = {status: outputs[status] for status in _COMPARISONS} if runs else None
        print_json({"version": _JSON_VERSION, "samples": total, **counts, "outputs": ran, "lines": notable})
    else:
        summary = f"Replayed {total} sample{'s' * (total != 1)}. Verdicts: {_listed(verdicts)}."
        summary += f" Outputs: {_listed(outputs)}." * runs
        summary += f" Invalid lines: {verdicts['invalid']}." * bool(verdicts["invalid"])
        terminal.say((summary, "bold"))
    sys.exit(2 if verdicts["invalid"] else 1 if verdicts["changed"] or outputs["changed"] else 0)


def _print_replayed(terminal: Terminal, name: str, replayed: "Replayed") -> None:
    sample, verdict = replayed.sample, replayed.verdict
    place = f"{name}, line {replayed.line}", "bold"
    if not sample:
        terminal.say(place, ": ", (replayed.note, "red"))
        return
    terminal.say(place, f": {sample.path}", f" ({sample.id})" if sample.id else "")
    if replayed.status == "skipped":
        terminal.say(f"Not judged. {replayed.note}", indent=2)
    elif replayed.status == "changed" and verdict:
        terminal.say(f"Verdict changed: expected {sample.expect}, and now", indent=2)
        terminal.verdict(verdict.verdict, verdict.guard, verdict.note, indent=4)
    if replayed.output_note:
        label = ("Output changed. ", "red") if replayed.output == "changed" else "Output not compared. "
        terminal.say(label, replayed.output_note, indent=2)


def _listed(counts: Counter[str] | Counter[str | None]) -> str:
    return ", ".join(f"{counts[status]} {status}" for status in _COMPARISONS if counts[status] or status != "skipped")
