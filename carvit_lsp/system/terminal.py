"""Printing. Users' text is never markup, and cannot drive the terminal."""

import errno
import json
import sys
from collections.abc import Sequence

import click
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from ..core.errors import printable
from ..core.receipt import Receipt
from ..core.source import split_lines, unified_diff
from ..core.verdict import Verdict

_STATUS_STYLES = {"accepted": "green", "review": "yellow", "rejected": "red", "unsupported": "dim", "error": "red"}
_PART_STYLES = {"proved": "green", "unknown": "yellow", "different": "red"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError(errno.EPIPE, "Broken pipe")  # Rich would exit with 1.


class Terminal:
    def __init__(self, *, stderr: bool = False) -> None:
        self.console = _Console(stderr=stderr, highlight=False, soft_wrap=True)

    def say(self, *parts: str | tuple[str, str], indent: int = 0) -> None:
        """One line, from plain pieces and (text, style) pairs. On a terminal, it wraps between words, at its indent."""
        pairs = ((part, "") if isinstance(part, str) else part for part in parts)
        line = Text.assemble(*((self.shown(text), style) for text, style in pairs))
        for row in line.wrap(self.console, self.console.width - indent) if self.console.is_terminal else [line]:
            self.console.print(Text(" " * indent) + row)

    def verdict(self, status: str, guard: str | None, note: str, indent: int = 0) -> None:
        self.say((f"{status} [{guard}]" if guard else status, _STATUS_STYLES[status]), f" {note}", indent=indent)

    def parts(self, verdict: Verdict, indent: int = 2) -> None:
        """A line for each changed body of a refactoring, with its note unless that is the verdict's own."""
        for part in verdict.parts or ():
            note = f" {part.note}" if part.note not in ("", verdict.note) else ""
            self.say(
                (f"{part.status:<9}", _PART_STYLES[part.status]),
                f" {part.name}, line {part.line}.{note}",
                indent=indent,
            )

    def receipts(self, receipts: Sequence[Receipt], indent: int = 2) -> None:
        """One line for the run before a change, and one for the run after it."""
        for when, receipt in zip(("before", "after"), receipts, strict=False):
            tests = f" ({receipt.facts()['Tests']})" if receipt.tests else ""
            ran = f"`{receipt.command}` {receipt.ending}{tests} in {receipt.seconds:.2f} s"
            self.say((f"Receipt, {when}: {ran}; sandbox: {receipt.sandbox_label}", "dim"), indent=indent)

    def diff(self, before: str, after: str, name: str) -> None:
        lines = [line.rstrip("\r\n") for line in split_lines(unified_diff(before, after, printable(name)))]
        styles = ["bold", "bold", *(_DIFF_STYLES.get(line[:1], "") for line in lines[2:])]
        shown = (
            Segment(self.shown(line) + "\n", Style.parse(s or "none")) for line, s in zip(lines, styles, strict=False)
        )
        self.console.print(Segments(shown), end="")

    def cell_diffs(self, before: Sequence[str], after: Sequence[str], name: str) -> None:
        for number, (old, new) in enumerate(zip(before, after, strict=True), 1):
            self.diff(old and old + "\n", new and new + "\n", f"{name}:cell {number}")

    def shown(self, text: str) -> str:
        return printable(text).encode(self.console.encoding, "backslashreplace").decode(self.console.encoding)


def print_json(data: object, *, stderr: bool = False) -> None:
    click.echo(json.dumps(data, indent=2), err=stderr)


def print_bytes(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
