"""The prover by itself, on trees that are parsed already."""

import json
import statistics
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from carvit_lsp.analysis.module import Module
from carvit_lsp.analysis.snapshot import Snapshot
from carvit_lsp.core.settings import Settings
from carvit_lsp.core.source import Source
from carvit_lsp.fixer.fixer import Fixer
from carvit_lsp.guards.case import Case
from carvit_lsp.guards.rewrites.proved import watched

from .rows import Row, seconds

_PAIRS = Path(__file__).parents[2] / "tests" / "cases" / "refactors.jsonl"

_STEP = """\
    for item in source.batch({n}):
        try:
            if item.ready:
                if item.size > {n}:
                    {total} += sink.write(item)
        except OSError as error:
            log.warning("step {n}: %s", error)
    with sink.lock:
        done.append({total})
    log.info("step {n}")
"""
_IF = "    if options.flag{n}:\n        {value}{n} = options.read({n})\n    else:\n        {value}{n} = None\n"


def long_function(total: str, last: str = "done") -> str:
    steps = "".join(_STEP.format(n=n, total=total) for n in range(50))
    return f"def run(source, sink, log):\n    {total}, done = 0, []\n{steps}    return {last}\n"


def many_ifs(value: str, last: int = 29) -> str:
    values = ", ".join(f"{value}{n}" for n in (*range(29), last))
    return f"def run(options):\n{''.join(_IF.format(n=n, value=value) for n in range(30))}    return {values}\n"


def proofs(work: Path) -> Iterator[Row]:
    (work / "pyproject.toml").write_text('[project]\nrequires-python = ">=3.11"\n')
    fixer = Fixer(work, Settings())

    def timed(before: str, after: str, is_same: bool | None = None) -> float:
        snapshot = Snapshot(work / "target.py", Source(before), ())
        facts, modules = fixer.facts(snapshot), (Module(Source(before)), Module(Source(after)))
        case = Case(*modules, (), (), facts, lambda _: (), is_refactoring=True, watched=partial(watched, facts))
        taken = seconds(lambda: case.proofs)
        assert is_same in (None, not case.is_unproved)
        return taken

    pairs = [json.loads(line) for line in _PAIRS.read_bytes().splitlines()]
    median = statistics.median(timed(pair["before"], pair["after"]) for pair in pairs * 3)
    yield Row("One proof", median, "the limit", 0.01, 1)
    large = {
        "500 lines, the same": (long_function("total"), long_function("written"), True),
        "500 lines, different at the end": (long_function("total"), long_function("written", "[]"), False),
        "30 `if`s, the same": (many_ifs("value"), many_ifs("given"), True),
        "30 `if`s, different at the end": (many_ifs("value"), many_ifs("given", 0), False),
    }
    for name, case in large.items():
        yield Row(f"A proof of {name}", statistics.median(timed(*case) for _ in range(3)), "the limit", 1, 1)
    tracemalloc.start()
    for case in large.values():
        timed(*case)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Row("Memory for those four", peak / 1e6, "the limit", 100, 1, "MB")
