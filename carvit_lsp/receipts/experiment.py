"""Runs a command before and after a series of changes, with as few runs as will do.

Only runs of the texts as they are decide whether anything differs. Runs with probes say what was reached, and count
only if they did the same.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Event

from ..analysis.module import Module
from ..core.receipt import Receipt
from . import probes
from .needs import Need, Needs, Step, Texts
from .outcome import Outcome, named, why_useless
from .points import Point
from .runner import Files, Runner
from .sameness import difference

Saving = Callable[[Texts, set[Path]], Files]
"""The files that stand for some texts. Those of the given paths must be among them, even if they are on disk."""

_Key = frozenset[tuple[Path, str]]


class Experiment:
    """Remembers its runs, so it must not outlive a change to the project's other files."""

    def __init__(self, runner: Runner, command: str, saving: Saving, cancel: Event | None = None) -> None:
        self.runner = runner
        self.command = command
        self.trouble: str | None = None
        """Why the command's runs show nothing, if that is so."""
        self.around_each_run: Callable[[], AbstractContextManager[object]] = nullcontext
        self._saving = saving
        self._cancel = cancel
        self._runs: dict[_Key, Receipt] = {}
        self._steady: set[_Key] = set()
        self._hopeless: tuple[Receipt, ...] = ()
        self._watched: dict[_Key, dict[object, bool]] = {}

    def outcomes(self, first: Texts, steps: Sequence[Step]) -> dict[int, Outcome]:
        """By the step's index. If the runs differ, there is one outcome: that of a step that makes them differ."""
        states, paths = _States(first, steps), {step.path for step in steps}
        receipts = self._hopeless or (self._run(first, paths),)
        baseline = receipts[0]
        if not self._hopeless:
            self.trouble = why_useless(baseline)
            self._hopeless = receipts if baseline.exit_code is None else ()
        if not self._hopeless:
            receipts += (self._run(states.last, paths),)
            if difference(*receipts) and self._repeats(first, paths):
                if culprit := self._culprit(states, paths):
                    return culprit
        missed = {} if self.trouble else self._missed(states, steps, paths)
        same = f"{named(baseline)} gave the same {'output' if baseline.tests is None else 'test outcomes'}"
        same += " and exit code before and after"
        outcomes = {}
        for index, step in enumerate(steps):
            if self.trouble or index in missed:
                outcomes[index] = Outcome("silent", self.trouble or missed[index], receipts)
            elif _is_about_lines(step) and baseline.tests is None and baseline.output != receipts[-1].output:
                remark = f"{named(baseline)} printed other line numbers, addresses or timings, which may matter here"
                outcomes[index] = Outcome("silent", remark, receipts)
            elif step.verdict.can_be_settled:
                outcomes[index] = Outcome("reached", f"{same}, and ran the code in doubt", receipts)
            else:
                rest = "" if step.verdict.accepted else ", but no run can settle this"
                outcomes[index] = Outcome("silent", same + rest, receipts)
        return outcomes

    def _culprit(self, states: "_States", paths: set[Path]) -> dict[int, Outcome]:
        baseline, good, bad = self._run(states[0], paths), 0, len(states.steps)
        while bad - good > 1:
            middle = (good + bad) // 2
            good, bad = (good, middle) if difference(baseline, self._run(states[middle], paths)) else (middle, bad)
        receipts = self._run(states[good], paths), self._run(states[bad], paths)
        if found := difference(baseline, self._fresh(states[bad], paths)):
            remark = f"The change makes {named(baseline)} behave differently: {found}"
            return {good: Outcome("different", remark, receipts)}
        self._note_flaky(baseline, difference(*receipts))
        return {}

    def _missed(self, states: "_States", steps: Sequence[Step], paths: set[Path]) -> dict[int, str]:
        """For each step whose doubts the runs leave open, why."""
        first, last = states.first, states.last
        baseline, finder = self._run(first, paths), Needs(self.runner.root, first, last)
        found = {i: finder.of(step, states[i]) for i, step in enumerate(steps) if step.verdict.can_be_settled}
        missed = {index: why for index, why in found.items() if isinstance(why, str)}
        for is_new, texts in enumerate((first, last)):
            pending = {
                index: [need for need in needs if need.is_new == is_new]
                for index, needs in found.items()
                if index not in missed and not isinstance(needs, str)
            }
            needs = [need for some in pending.values() for need in some]
            if not needs:
                if pending and not is_new and not self._repeats(first, paths):
                    break
                continue
            if (ran := self._reached(texts, needs, baseline)) is None:
                self._repeats(texts, paths)
                why = f"{named(baseline)} behaves differently when it is watched, so what it ran is not known"
                return missed | dict.fromkeys(pending, why)
            for index, some in pending.items():
                if label := next((need.label for need in some if not ran[_identity(need)]), None):
                    where = "" if baseline.success or baseline.tests is None else " in a test that passes"
                    missed[index] = f"{named(baseline)} never ran {label}{where}, so it settles nothing"
        return missed

    def _reached(self, texts: Texts, needs: list[Need], baseline: Receipt) -> dict[object, bool] | None:
        known = self._watched.setdefault(_key(texts), {})
        if all(_identity(need) in known for need in needs):
            return known
        numbers = {identity: number for number, identity in enumerate(dict.fromkeys(map(_identity, needs)))}
        wanted: dict[Path, tuple[Module, dict[Point, int]]] = {}
        for need in needs:
            wanted.setdefault(need.path, (need.module, {}))[1][need.point] = numbers[_identity(need)]

        def files(record: Path) -> Files:
            planted = {path: probes.planted(module, points, record) for path, (module, points) in wanted.items()}
            return self._saving({**texts, **planted}, set(planted))

        with self.around_each_run():
            receipt, record = self.runner.run_recording(self.command, files, self._cancel)
        if difference(baseline, receipt):
            return None
        ran = probes.reached(record, receipt)
        known.update({identity: number in ran for identity, number in numbers.items()})
        return known

    def _repeats(self, texts: Texts, paths: set[Path]) -> bool:
        if _key(texts) not in self._steady:
            earlier = self._run(texts, paths)
            if found := difference(earlier, self._fresh(texts, paths)):
                self._note_flaky(earlier, found)
                return False
            self._steady.add(_key(texts))
        return True

    def _note_flaky(self, receipt: Receipt, found: str | None) -> None:
        self._hopeless = (receipt,)
        self.trouble = f"{named(receipt)} is flaky, so it shows nothing: in two runs of the same code, {found}"

    def _run(self, texts: Texts, paths: set[Path]) -> Receipt:
        if _key(texts) not in self._runs:
            self._runs[_key(texts)] = self._fresh(texts, paths)
        return self._runs[_key(texts)]

    def _fresh(self, texts: Texts, paths: set[Path]) -> Receipt:
        with self.around_each_run():
            return self.runner.run(self.command, self._saving(texts, paths), self._cancel)


@dataclass(frozen=True)
class _States:
    """The texts after any number of the steps. There may be thousands, so each is made when it is needed."""

    first: Texts
    steps: Sequence[Step]

    def __getitem__(self, done: int) -> Texts:
        latest = {step.path: step for step in self.steps[:done]}
        return {**self.first, **{path: step.result for path, step in latest.items()}}

    @cached_property
    def last(self) -> Texts:
        return self[len(self.steps)]


def _is_about_lines(step: Step) -> bool:
    return any(doubt.is_about_lines for doubt in step.verdict.doubts)


def _key(texts: Texts) -> _Key:
    return frozenset(texts.items())


def _identity(need: Need) -> object:
    point = need.point
    return need.path, type(point), point.lineno, point.col_offset, point.end_lineno, point.end_col_offset
