"""`carvit agent`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..system.extras import require
from ..system.terminal import Terminal, print_json
from . import options

if TYPE_CHECKING:
    from ..agent import CodingAgent


@click.command()
@click.argument("task", required=False)
@click.option("-m", "--model", metavar="NAME", help="Any model that llm has. Default: Carvit's configured model.")
@click.option(
    "--root", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".", help="Default: here."
)
@click.option("--yolo", is_flag=True, help="Approve every write and command. The guards stay on.")
@click.option("--allow", metavar="PATTERN", multiple=True, help="Approve single commands that match, as 'pytest*'.")
@click.option("--verify", metavar="COMMAND", help="No success unless this passes, in a sandbox, on the final files.")
@options.sandbox
@click.option(
    "--max-steps",
    type=click.IntRange(1),
    default=30,
    metavar="N",
    help="Answers of the model for each task. Default: 30.",
)
@options.select
@options.output_format("json")
def agent(
    task: str | None,
    model: str | None,
    root: Path,
    yolo: bool,
    allow: tuple[str, ...],
    max_steps: int,
    output_format: str,
    **settings: str | None,
) -> None:
    """Do a coding TASK, with every write checked.

    Without TASK, take one task after another on the terminal, or one from standard input.
    """
    require("agent")
    from ..agent.display import Display, print_result
    from ..agent.loop import CodingAgent

    is_interactive = task is None and sys.stdin.isatty()
    if is_interactive and output_format != "text":
        raise click.UsageError("--output-format needs a TASK.")
    log = Terminal(stderr=True)
    given: dict[str, object] = {name: value for name, value in settings.items() if value}
    coder = CodingAgent(
        model, root, yolo or None, allow=allow, max_steps=max_steps, observer=Display(log, yolo), **given
    )
    for warning in coder.workspace.warnings:
        log.say((warning, "yellow"))
    if is_interactive:
        sys.exit(_converse(coder, log))
    result = coder.run(sys.stdin.read() if task is None else task)
    if output_format == "json":
        print_json(result.to_json())
    print_result(result, coder.workspace.journal, log if output_format == "json" else Terminal())
    sys.exit(result.exit_code)


def _converse(coder: "CodingAgent", log: Terminal) -> int:
    """The exit code of the last task."""
    from ..agent.display import print_result

    log.say((f"{coder.model.model_id} in {coder.workspace.root}. Ctrl-C stops a task; Ctrl-D or `exit` leaves.", "dim"))
    code = 0
    while True:
        try:
            task = input("> ").strip()
        except EOFError:
            log.say()
            return code
        if task in ("exit", "quit"):
            return code
        if task:
            result = coder.run(task)
            print_result(result, coder.workspace.journal, Terminal())
            code = result.exit_code
