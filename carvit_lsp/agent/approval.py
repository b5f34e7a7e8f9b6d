"""Who says yes to a write or a command."""

import re
import shlex
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import takewhile

from ..core.errors import CarvitError
from ..core.source import split_lines, unified_diff
from ..system.programs import IS_WINDOWS
from ..system.terminal import Terminal

# Plain words, and quoted text in which a shell expands nothing. To Windows, a quote of either kind may be a letter.
_PLAIN = r"[\w \t./:=,@+*?\[\]~-]"
_ONE_COMMAND = re.compile(
    rf"""(?:{_PLAIN}|[\\"])*""" if IS_WINDOWS else rf"""(?:{_PLAIN}|[%^]|'[^'`$]*'|"[^"`$\\!]*")*"""
)
_ASSIGNMENT = re.compile(r"[^=/]*=")


@dataclass(frozen=True)
class Request:
    """What a tool is about to do: run `command`, or make `edits`, each a file's name and its old and new text."""

    tool: str
    command: str | None = None
    edits: tuple[tuple[str, str, str], ...] = ()

    @property
    def diff(self) -> str:
        return "".join(unified_diff(before, after, name) for name, before, after in self.edits)


Approve = Callable[[Request], bool]


class Approval:
    """`approve` is True for all, False for none, None to ask on the terminal, or a function that decides."""

    def __init__(self, approve: Approve | bool | None, allow: str | Iterable[str] = ()) -> None:
        if not (approve is None or isinstance(approve, bool) or callable(approve)):
            raise CarvitError("`approve` must be True, False, None or a function. Give patterns as `allow`.")
        self._approve = approve
        self._patterns = [allow] if isinstance(allow, str) else list(allow)

    def refusal(self, request: Request) -> str | None:
        """Why the request may not go ahead."""
        if request.command is not None and any(is_allowed(request.command, pattern) for pattern in self._patterns):
            return None
        if self._approve is None and not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            allowed = f" Only a single command that matches {' or '.join(self._patterns)} may run."
            return "There is no terminal to ask the user on, so the answer is no." + allowed * bool(self._patterns)
        decide = _ask if self._approve is None else self._approve
        return None if (decide(request) if callable(decide) else decide) else "The user declined."


def is_allowed(command: str, pattern: str) -> bool:
    """Whether the command matches, and is one command: the program that the pattern names, with arguments."""
    command = command.strip(" \t")
    if not (command.replace("\t", " ").isprintable() and _ONE_COMMAND.fullmatch(command)):
        return False
    if not fnmatchcase(command, pattern):
        return False
    try:
        return pattern == "*" or _shape(command) == _shape(pattern)
    except ValueError:
        return False


def _shape(command: str) -> tuple[int, int]:
    """`pytest*` also matches `pytest=1 rm x` and `pytest/../bin/rm x`, which start other programs."""
    words = shlex.split(command.replace("\\", "/") if IS_WINDOWS else command)
    assignments = len(list(takewhile(_ASSIGNMENT.match, words)))
    return assignments, sum(word.count("/") for word in words[assignments : assignments + 1])


def _ask(request: Request) -> bool:
    terminal = Terminal(stderr=True)
    for name, before, after in request.edits:
        if before == after:
            terminal.say((f"{name}: an empty file", "bold"))
        terminal.diff(before, after, name)
    for line in split_lines(request.command or ""):
        terminal.say(("$ ", "dim"), (line.removesuffix("\n"), "bold"))
    question = "Apply this change?" if request.command is None else "Run this command, outside any sandbox?"
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
