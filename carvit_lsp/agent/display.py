"""A run, as the terminal shows it. All that a model or a command says is printed as plain text."""

import llm

from ..core.errors import excerpt
from ..core.receipt import Receipt
from ..core.source import split_lines
from ..journal import Journal
from ..system.terminal import Terminal
from .json_model import UNREADABLE
from .loop import Observer
from .outcome import AgentResult

_LOOKING = ("read_file", "list_files", "search_files")
_LINES_SHOWN = 24
_STYLES = {"Refused": "red", "Error": "red", "Warning": "red", "Not approved": "yellow"}


class Display(Observer):
    """`shows_diffs` is for a run in which no question has shown them."""

    def __init__(self, terminal: Terminal, shows_diffs: bool) -> None:
        self._terminal = terminal
        self._shows_diffs = shows_diffs

    def said(self, text: str) -> None:
        _print_text(text, self._terminal)

    def calling(self, call: llm.ToolCall) -> None:
        if call.name == UNREADABLE:
            self._terminal.say(("The model's answer was not a tool call, or was cut off.", "yellow"))
            return
        subjects = (str(call.arguments[key]) for key in ("command", "pattern", "path") if key in call.arguments)
        self._terminal.say((call.name, "bold cyan"), " ", excerpt(" ".join(subjects), 200))

    def called(self, call: llm.ToolCall, output: str) -> None:
        if call.name in _LOOKING and not output.startswith("Error: "):
            return
        if call.name != "execute_command" and not self._shows_diffs:
            output = output.partition("\n--- a/")[0]
        lines = [line.rstrip("\r\n") for line in split_lines(output)]
        if len(lines) > _LINES_SHOWN:
            half = _LINES_SHOWN // 2
            lines[half:-half] = [f"[{len(lines) - _LINES_SHOWN} more lines]"]
        for line in lines:
            style = next((style for start, style in _STYLES.items() if line.startswith(start)), "dim")
            self._terminal.say((line[:1000], style), indent=2)

    def verified(self, receipt: Receipt) -> None:
        ending = (receipt.ending, "green" if receipt.success else "red")
        self._terminal.say(("verify", "bold cyan"), f" {receipt.command}: ", ending)


def print_result(result: AgentResult, journal: Journal, terminal: Terminal) -> None:
    if result.success:
        _print_text(result.answer, terminal)
    terminal.say()
    for receipt in result.receipts[-1:]:
        terminal.say((f"Receipt {receipt.id}", "bold"))
        for label, fact in receipt.facts().items():
            terminal.say(f"{label}: {fact}", indent=2)
        for line in [] if receipt.success else split_lines(receipt.output)[-_LINES_SHOWN:]:
            terminal.say((line.rstrip("\r\n")[:1000], "dim"), indent=2)
    for verdict in result.damage:
        terminal.say((f"A command left a fault in {verdict.path} [{verdict.guard}]", "red"), f" {verdict.note}")
    if result.declined:
        terminal.say((f"Calls not approved: {len(result.declined)}. See --allow and --yolo.", "yellow"))
    if not result.changed_files:
        terminal.say("No file changed.")
    else:
        can_undo = journal.settings.journal.enabled and not journal.fault
        terminal.say(
            f"Changed: {excerpt(', '.join(result.changed_files), 1000)}.", " `carvit undo` reverts." * can_undo
        )
    if journal.fault:
        terminal.say((journal.fault, "yellow"))
    terminal.say((result.note, "bold" if result.success else "bold red"))


def _print_text(text: str, terminal: Terminal) -> None:
    for line in split_lines(text):
        terminal.say(line.rstrip("\r\n"))
