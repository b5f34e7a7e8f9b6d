"""Puts samples through today's guards, offline. Nothing is run unless a sandbox is asked for."""

import dataclasses
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal

from . import guards
from .analysis.module import Module, ParseError
from .errors import CarvitError, excerpt
from .files import check_size
from .fixer import Fixer
from .journal.context import PYTHON, Context, standard_imports
from .journal.samples import Sample, SampleError, empty_project
from .patch import PatchError
from .source import Source
from .verdict import Verdict, fault

if TYPE_CHECKING:
    from .receipt import Receipt
    from .receipts import Runner

MAX_LINE_BYTES = 64_000_000

_MISSING_MODULE = re.compile(r"(?m)^(ModuleNotFound|Import)Error\b.*")

Comparison = Literal["same", "changed", "skipped"]


@dataclass(frozen=True)
class Replayed:
    """One line of the file. `output` is None if nothing was run. `note` says why it is skipped or `invalid`."""

    line: int
    status: Comparison | Literal["invalid"]
    note: str = ""
    sample: Sample | None = None
    verdict: Verdict | None = None
    output: Comparison | None = None
    output_note: str = ""

    def to_json(self) -> dict[str, object]:
        return {
            "line": self.line,
            **{name: getattr(self.sample, name, None) for name in ("id", "path", "expect")},
            "status": self.status,
            "verdict": self.verdict and self.verdict.verdict,
            "guard": self.verdict and self.verdict.guard,
            "note": self.note or (self.verdict and self.verdict.note),
            "output": self.output,
            "output_note": self.output_note or None,
        }


def replay_samples(file: BinaryIO, runner: "Runner | None" = None) -> Iterator[Replayed]:
    """With a `runner`, accepted samples are also run, in its sandbox and with its Python, but not in its project."""
    with empty_project() as alone:
        if runner:
            run = dataclasses.replace(runner.settings.run, python=str(runner.environment.python))
            runner = type(runner)(alone(Context()).root, dataclasses.replace(runner.settings, run=run))
            _ = runner.executor  # Raises if there is no sandbox.
        for number in count(1):
            if not (line := file.readline(MAX_LINE_BYTES)):
                return
            if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
                yield Replayed(
                    number, "invalid", f"Longer than {MAX_LINE_BYTES // 1_000_000} MB. The rest is not read."
                )
                return
            if line.strip():
                yield _replayed(number, line, alone, runner)


def _replayed(number: int, line: bytes, alone: Callable[[Context], Fixer], runner: "Runner | None") -> Replayed:
    try:
        sample = Sample.parse(line)
        replayed = _judged(number, sample, alone)
        if runner and (sample.expect == "accept" or (replayed.verdict and replayed.verdict.accepted)):
            output, note = _compared_runs(sample, runner)
            return dataclasses.replace(replayed, output=output, output_note=note)
        return replayed
    except CarvitError as error:
        return Replayed(number, "invalid", str(error))


def _judged(number: int, sample: Sample, alone: Callable[[Context], Fixer]) -> Replayed:
    if not (context := sample.context):
        return Replayed(number, "skipped", "Its project had changed too much when it was exported.", sample)
    other_python = f"It needs Python {excerpt(context.python, 10)}, and Carvit runs under {PYTHON}."
    try:
        after = sample.fixed()
        check_size(len(after))
        if sample.is_format:
            verdict = guards.judge_format(Module(Source(sample.source)), Source(after))
        else:
            verdict = context.judge(alone(context), sample.path, sample.source, after, sample.places)
    except PatchError as error:
        verdict = Verdict.of(fault(guards.PATCH_GUARD, None, str(error)))
    except ParseError as error:
        if context.python != PYTHON:
            return Replayed(number, "skipped", other_python, sample)
        raise SampleError(f"In `source`: {error}") from error
    if sample.agrees_with(verdict):
        return Replayed(number, "same", "", sample, verdict)
    if context.python != PYTHON and _has_other_library(sample, context):
        return Replayed(number, "skipped", other_python, sample)
    return Replayed(number, "changed", "", sample, verdict)


def _has_other_library(sample: Sample, context: Context) -> bool:
    """Whether a module that the sample imports has joined or left the standard library."""
    try:
        return not sample.is_format and standard_imports(Module(Source(sample.source))) != context.standard
    except ParseError:
        return True


def _compared_runs(sample: Sample, runner: "Runner") -> tuple[Comparison, str]:
    def run(text: str) -> "Receipt":
        return runner.run(f"python {shlex.quote(f'./{sample.path}')}", {Path(sample.path): text})

    try:
        fixed = sample.fixed()
    except PatchError as error:
        return "skipped", str(error)
    before = run(sample.source)
    if before.exit_code is None:
        return "skipped", f"The original {before.ending}."
    if not before.success and (missing := _MISSING_MODULE.search(before.stderr)):
        return "skipped", f"The original does not run alone: {excerpt(missing[0], 120)}"
    after = run(fixed)
    if _agree(before, after):
        return (
            ("same", "") if before.success or before.stdout else ("skipped", "The original fails and prints nothing.")
        )
    if not _agree(before, run(sample.source)):
        return "skipped", "The original prints something else each time."
    if before.exit_code != after.exit_code:
        return "changed", f"The original {before.ending}, and the fixed program {after.ending}."
    old, new = (receipt.stdout.split("\n") for receipt in (before, after))
    first = next(((a, b) for a, b in zip(old, new, strict=False) if a != b), None)
    shown = f": `{excerpt(first[0])}` became `{excerpt(first[1])}`" if first else ""
    return "changed", f"The fixed program prints something else{shown}."


def _agree(before: "Receipt", after: "Receipt") -> bool:
    """A digest leaves out what is not behaviour, such as addresses, and covers output that is too long to keep."""
    is_whole = not before.truncated and not after.truncated
    is_same = before.digest == after.digest or (is_whole and before.stdout == after.stdout)
    return is_same and before.exit_code == after.exit_code
