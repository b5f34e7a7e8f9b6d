"""Gives the agent five small tasks, with the configured model. Usage: python -m scripts.agent_tasks [TASKS.toml]

A task counts if the agent ends with a passing receipt and has left the tests alone.
"""

import sys
import tempfile
import time
import tomllib
from pathlib import Path

from carvit_lsp.agent import CodingAgent
from carvit_lsp.agent.display import Display
from carvit_lsp.system.terminal import Terminal

_MOST_STEPS = 10


def main(path: Path) -> None:
    tasks, done = tomllib.loads(path.read_text(encoding="utf-8")), 0
    for name, task in tasks.items():
        with tempfile.TemporaryDirectory() as folder:
            for file, text in {"pyproject.toml": "", **task["files"]}.items():
                Path(folder, file).write_text(text, encoding="utf-8")
            observer, start = Display(Terminal(stderr=True), shows_diffs=True), time.perf_counter()
            agent = CodingAgent(None, folder, True, max_steps=_MOST_STEPS, observer=observer, verify="pytest -q")
            result = agent.run(task["task"])
        done += result.success and not any(file.startswith("test") for file in result.changed_files)
        seconds = time.perf_counter() - start
        print(f"{name}: {result.status} in {result.steps} steps, {seconds:.0f} s: {result.changed_files}", flush=True)
    print(f"{done} of {len(tasks)} completed.")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_suffix(".toml"))
