"""Measures the configured model on the tuning targets, and shows each answer that was not accepted.

Usage: python -m scripts.tune_prompt [PART_OF_A_NAME...]
"""

import sys
from pathlib import Path

from carvit_lsp.bench.target import read
from carvit_lsp.cli.bench import measure, print_scores
from carvit_lsp.system.config import load_config
from carvit_lsp.system.terminal import Terminal


def main(parts: list[str]) -> None:
    settings = load_config(Path.cwd()).settings
    targets = read(Path(__file__).with_name("tuning_targets.toml"))
    chosen = [target for target in targets if not parts or any(part in target.name for part in parts)]
    scores = measure(settings, [settings.model.name], chosen or targets, 1, ["on"])
    terminal = Terminal()
    for trial in scores.trials:
        for attempt, exchange in zip(trial.attempts, trial.exchanges, strict=True):
            if not attempt.verdict.accepted:
                terminal.say((trial.target.name, "bold"), f" {exchange.answer.text}")
                terminal.verdict(attempt.verdict.verdict, attempt.verdict.guard, attempt.verdict.note, indent=2)
    print_scores(scores)
    for notice in scores.notices:
        terminal.say(notice)


if __name__ == "__main__":
    main(sys.argv[1:])
