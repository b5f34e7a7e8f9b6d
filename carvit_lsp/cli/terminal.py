"""Printing. Users' text is never markup, and cannot drive the terminal."""

import json
import sys

import click
from rich.console import Console
from rich.text import Text

from ..errors import printable
from ..source import split_lines

STATUS_STYLES = {"accepted": "green", "review": "yellow", "rejected": "red", "unsupported": "dim", "error": "red"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


class Terminal:
    def __init__(self, *, stderr: bool = False) -> None:
        self.console = Console(stderr=stderr, highlight=False, soft_wrap=True)

    def say(self, *parts: str | tuple[str, str]) -> None:
        """One line, from plain pieces and (text, style) pairs."""
        pairs = ((part, "") if isinstance(part, str) else part for part in parts)
        self.console.print(Text.assemble(*((self._encodable(printable(text)), style) for text, style in pairs)))

    def diff(self, diff: str) -> None:
        for line in split_lines(diff):
            style = "bold" if line.startswith(("+++ ", "--- ")) else _DIFF_STYLES.get(line[:1], "")
            self.say((line.rstrip("\r\n"), style))

    def _encodable(self, text: str) -> str:
        return text.encode(self.console.encoding, "backslashreplace").decode(self.console.encoding)


def print_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2))


def print_patch(diff: str, encoding: str) -> None:
    """A diff for `patch` or `git apply`, in the file's own bytes."""
    sys.stdout.buffer.write(diff.encode(encoding.removesuffix("-sig"), "backslashreplace"))
    sys.stdout.buffer.flush()
