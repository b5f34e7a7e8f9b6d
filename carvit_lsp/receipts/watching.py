"""Whether runs with probes bear out what a change's doubts need. Such a run counts only if it did the same."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from . import probes
from .needs import Need, Texts
from .outcome import named
from .probes import Seen
from .runs import Key, Runs, key
from .sameness import function_of


class Watching:
    def __init__(self, runs: Runs) -> None:
        self._runs = runs
        self._seen: dict[Key, dict[object, Seen]] = {}
        self._passed: dict[Key, set[object]] = {}

    def missed(self, first: Texts, texts: Texts, wanted: Mapping[int, Sequence[Need]]) -> dict[int, str]:
        """For each step whose needs in `texts` are not met, why. `first` are the texts before any change."""
        baseline, needs = self._runs.of(first), [need for some in wanted.values() for need in some]
        if not all(need.identity in self._seen.get(key(texts), ()) for need in needs):
            if not self._watch(first, texts, needs):
                self._runs.repeats(texts)
                remark = f"{named(baseline)} behaves differently when it is watched, so what it ran is not known"
                return dict.fromkeys(wanted, remark)
        where = "" if baseline.success or baseline.tests is None else " in a test that passes"

        def reasons(some: Sequence[Need]) -> Iterator[str]:
            for need in some:
                if other := self._seen[key(texts)][need.identity].other_type:
                    yield f"When {named(baseline)} ran, {need.label} had the type `{other}`, so the doubt stays"
            for need in (need for need in some if need.identity not in self._passed[key(texts)]):
                yield f"{named(baseline)} never ran {need.label}{where}, so it settles nothing"

        return {index: why for index, some in wanted.items() if (why := next(reasons(some), None))}

    def tests_reaching(self, texts: Texts, needs: Sequence[Need]) -> set[str]:
        """Test functions, and "" for code outside any test."""
        seen = self._seen.get(key(texts), {})
        return {test and function_of(test) for need in needs for test in seen.get(need.identity, Seen()).tests}

    def _watch(self, first: Texts, texts: Texts, needs: Sequence[Need]) -> bool:
        numbered = list(enumerate({need.identity: need for need in needs}.values()))

        def planted(record: Path) -> Texts:
            return {
                path: probes.planted(module, [(n, e.point, e.types) for n, e in numbered if e.path == path], record)
                for path, module in {need.path: need.module for need in needs}.items()
            }

        receipt, record = self._runs.recording(texts, planted)
        if self._runs.difference(first, receipt):
            return False
        found, tests = probes.seen(record), receipt.tests or {}
        seen, passed = self._seen.setdefault(key(texts), {}), self._passed.setdefault(key(texts), set())
        for number, need in numbered:
            seen[need.identity] = found.get(number, Seen())
            # A test that does not pass would have the same outcome whatever the code did.
            if any(tests.get(test, "passed") in ("passed", "xpassed") for test in seen[need.identity].tests):
                passed.add(need.identity)
        return True
