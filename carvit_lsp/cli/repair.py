"""`carvit repair`."""

import sys
from pathlib import Path

import click

from ..batch.run import absolute
from ..core.errors import ModelError, SourceError
from ..core.settings import MAX_ATTEMPTS
from ..core.source import unified_diff
from ..fixer.fixer import Fixer
from ..journal import Journal
from ..project import find_root
from ..repair import loop
from ..repair.report import Repair
from ..system.config import load_config
from ..system.files import SourceFile
from ..system.terminal import Terminal, print_bytes, print_json
from . import options

_OUTPUT_LINES = 12


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--verify", metavar="COMMAND", help="The run that fails, from the project's root. Default: run FILE.")
@options.sandbox
@click.option("--diff", is_flag=True, help="Print the repair, and write nothing.")
@click.option("--max-attempts", type=click.IntRange(1, MAX_ATTEMPTS), metavar="N", help="The model's attempts.")
@options.output_format("json")
def repair(file: Path, diff: bool, output_format: str, **settings: object) -> None:
    """Repair FILE, which fails. The model's patch is applied only if runs bear it out."""
    path, aside = absolute(file), Terminal(stderr=True)
    root = find_root(path, Path.cwd())
    config = load_config(root, settings, options.FLAGS)
    for warning in config.warnings:
        aside.say((warning, "yellow"))
    fixer, journal = Fixer(root, config.settings), Journal(root, config.settings, "repair")

    def on_step(what: str, attempt: object) -> None:
        if aside.console.is_terminal:
            aside.say((f"{what[0].upper()}{what[1:]}", "dim"))

    try:
        saved = SourceFile.read(path)
        outcome = loop.repair(fixer, fixer.check(path, saved.text), on_step=on_step)
        journal.record([outcome.result()])
        new = saved if outcome.after is None else saved.holding(outcome.after)
        if is_written := outcome.after is not None and not diff:
            with journal.writing(path, saved.data, new.data):
                saved.write(new.text)
    except SourceError as error:
        raise SourceError(f"{file}: {error}") from error

    if output_format == "json":
        print_json(outcome.to_json() | {"written": is_written})
    else:
        is_patch = diff and not sys.stdout.isatty()  # Then stdout is nothing else.
        if is_patch:
            old_bytes, new_bytes = (version.data.decode("latin-1") for version in (saved, new))
            print_bytes(
                unified_diff(old_bytes, new_bytes, file.as_posix().encode().decode("latin-1")).encode("latin-1")
            )
        _print(outcome, Terminal(stderr=is_patch), str(file), is_written, shows_diff=not is_patch)
    if journal.fault:
        aside.say((journal.fault, "yellow"))
    if outcome.error:
        raise ModelError(outcome.error)
    sys.exit(0 if is_written or outcome.status == "unneeded" else 1)


def _print(outcome: Repair, terminal: Terminal, name: str, is_written: bool, shows_diff: bool) -> None:
    if outcome.status == "unneeded":
        terminal.say(outcome.note)
        return
    if outcome.after is not None and outcome.best and (proposal := outcome.best.proposal):
        if shows_diff:
            terminal.diff(outcome.before, outcome.after, name)
        _block(terminal, "The new test", "", proposal.test)
    for run in outcome.runs:
        receipt = run.receipt
        tests = "" if receipt.tests is None else f"; {receipt.facts()['Tests']}"
        facts = f": `{receipt.command}` {receipt.ending} in {receipt.seconds:.2f} s, in {receipt.sandbox_label}{tests}"
        _block(terminal, run.title, facts, "" if receipt.tests and receipt.success else receipt.output)
    terminal.say()
    for number, tried in enumerate(outcome.tries, 1):
        verdict = tried.attempt.verdict
        terminal.verdict(verdict.verdict, verdict.guard, f"Attempt {number}: {verdict.note}")
    if outcome.after is None:
        terminal.say((f"Not repaired. {name} is untouched.", "bold"))
    else:
        terminal.say((f"Repaired {name}." if is_written else f"Would repair {name}.", "bold"))


def _block(terminal: Terminal, title: str, facts: str, text: str) -> None:
    terminal.say()
    terminal.say((title, "bold"), facts)
    lines = text.rstrip().replace("\r\n", "\n").split("\n") if text.strip() else []
    if facts and len(lines) > _OUTPUT_LINES:
        terminal.say((f"({len(lines) - _OUTPUT_LINES} more lines; --output-format json has them)", "dim"), indent=4)
        lines = lines[-_OUTPUT_LINES:]
    for line in lines:
        terminal.say(line, indent=4)
