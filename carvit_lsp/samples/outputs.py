"""Runs a sample's program in the sandbox, before and after its patch, and compares what it prints."""

import dataclasses
import re
from itertools import zip_longest
from pathlib import Path
from typing import Literal

from ..core.errors import excerpt
from ..core.patch import PatchError
from ..core.receipt import Receipt
from ..receipts import Runner
from ..system.programs import quoted, with_variable
from .sample import Sample

Comparison = Literal["same", "changed", "skipped"]

_MISSING_MODULE = re.compile(r"(?m)^(ModuleNotFound|Import)Error\b.*")


class Outputs:
    """A sample runs in a copy of the runner's project if that has its file, and else in a copy of the `empty` folder.

    Raises CarvitError if there is no sandbox.
    """

    def __init__(self, runner: Runner, empty: Path) -> None:
        run = dataclasses.replace(runner.settings.run, python=str(runner.environment.python))
        self._in_project = runner
        self._alone = Runner(empty, dataclasses.replace(runner.settings, run=run))
        _ = self._alone.executor

    def compare(self, sample: Sample) -> tuple[Comparison, str]:
        """The note says what differs, or why nothing could be compared."""
        try:
            fixed = sample.fixed()
        except PatchError as error:
            return "skipped", str(error)
        before = self._run(sample, sample.source)
        if before.exit_code is None:
            return "skipped", f"The original {before.ending}."
        if not before.success and (missing := _MISSING_MODULE.search(before.stderr)):
            return "skipped", f"The original does not start: {excerpt(missing[0], 120)}. Replay it in its project."
        after = self._run(sample, fixed)
        if _agree(before, after):
            if before.success or before.stdout:
                return "same", ""
            return "skipped", "The original fails and prints nothing."
        if not _agree(before, self._run(sample, sample.source)):
            return "skipped", "The original prints something else each time."
        if before.exit_code != after.exit_code:
            return "changed", f"The original {before.ending}, and the fixed program {after.ending}."
        pairs = zip_longest(before.stdout.split("\n"), after.stdout.split("\n"), fillvalue="")
        first = next((f": `{excerpt(old)}` became `{excerpt(new)}`" for old, new in pairs if old != new), "")
        return "changed", f"The fixed program prints something else{first}."

    def _run(self, sample: Sample, text: str) -> Receipt:
        path = Path(sample.path)
        runner = self._in_project if (self._in_project.root / path).is_file() else self._alone
        return runner.run(_command(runner.root, path), {path: text})


def _command(root: Path, path: Path) -> str:
    """A module of a package is run by its dotted name, so that its relative imports work."""
    top = next((folder for folder in path.parents if not (root / folder / "__init__.py").is_file()), Path())
    if top == path.parent or path.suffix != ".py":
        return with_variable("PYTHONPATH", ".", f"python {quoted(f'./{path}')}")
    dotted = ".".join(path.relative_to(top).with_suffix("").parts)
    return f"cd {quoted(f'./{top}')} && python -m {quoted(dotted)}"


def _agree(before: Receipt, after: Receipt) -> bool:
    """A digest leaves out what is not behaviour, such as addresses, and covers output that is too long to keep."""
    is_whole = not before.truncated and not after.truncated
    is_same = before.digest == after.digest or (is_whole and before.stdout == after.stdout)
    return is_same and before.exit_code == after.exit_code
