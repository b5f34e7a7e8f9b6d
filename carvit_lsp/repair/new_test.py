"""Whether the model's test is evidence: it passes with the patch, and without it fails for the reason at hand."""

import ast
import re
from collections.abc import Iterator

from ..core.errors import excerpt
from ..core.source import Source, hunks
from ..core.verdict import Problem, fault
from .failure import last_name
from .outline import TOP
from .proposed_repair import ProposedRepair
from .runs import TestRun

ID = "new-test"

_PRYING = {"getsource", "getsourcelines", "__code__", "__doc__", "dis", "hasattr", "subprocess", "system", "popen"}
_MISSING = re.compile(r"(NameError|AttributeError|ImportError|ModuleNotFoundError)\b")
_CALL_IT = "Call the function with the input that goes wrong, and print the result."


def check_text(test: ast.Module) -> Iterator[Problem]:
    words = {node.name if isinstance(node, ast.alias) else last_name(node) for node in ast.walk(test)}
    for word in sorted(words & _PRYING):
        yield fault(ID, None, f"The test uses `{word}`, so it does not simply run the code. {_CALL_IT}")


def passes(run: TestRun, expected: str) -> bool:
    return run.error is None and run.receipt.success and _lines(run.printed) == _lines(expected)


def check_after(change: ProposedRepair, run: TestRun, expected: str, original: Source) -> Iterator[Problem]:
    """If a patch only mends the syntax, the changed code is where it did so."""
    mended = {line for hunk in hunks(original.lines, change.after.module.source.lines) for line in hunk.new}
    functions = (change.functions or {e.function for e in change.after.entries if e.node.lineno in mended}) - {TOP}
    variables = {name for entry in change.after.functions[TOP] for name in entry.assigned}
    if run.reads_source:
        yield fault(ID, None, f"The test reads the file's source. {_CALL_IT}")
    if run.error:
        yield fault(ID, None, f"The test fails with the patch: {excerpt(run.error, 200)}")
    if not passes(run, expected):
        printed = f"`{excerpt(run.printed, 100)}`" if run.printed.strip() else "nothing"
        yield fault(ID, None, f"With the patch, the test prints {printed}, and not `{excerpt(expected, 100)}`.")
    if functions and not change.after.lines(functions).intersection(run.called):
        yield fault(ID, None, f"The test never calls the changed code, in `{min(functions)}`. {_CALL_IT}")
    if not (run.called or run.rerun or variables & set(map(last_name, ast.walk(change.test)))):
        yield fault(ID, None, f"The test never calls the file's code, nor reads its variables. {_CALL_IT}")


def check_before(change: ProposedRepair, run: TestRun, expected: str, did_parse: bool) -> Iterator[Problem]:
    if passes(run, expected):
        yield fault(ID, None, f"The test passes without the patch too, so it shows nothing. {_CALL_IT}")
    if not did_parse:
        return
    failure, reached = change.failure, {*run.called, *run.rerun}
    raisers = [entry for entry in change.failing if entry.node in failure.raisers]
    inner = [entry for entry in raisers if entry.function != TOP]
    is_same_error = bool(run.error) and str(run.error).rpartition("\n")[2] in failure.output
    is_unreached = not reached or (run.is_own_error and _MISSING.match(run.error or ""))
    if is_unreached and not is_same_error and (inner or change.functions != {TOP} or not raisers):
        yield fault(ID, None, f"Without the patch, the test fails before it reaches the faulty code. {_CALL_IT}")
    # A fault may lie upstream of the place where it shows, and a test of that place need not crash.
    meant = [entry for entry in inner if change.functions == {TOP} or entry.function in change.functions]
    lines = {line for entry in meant for line in change.before.module.full_lines(entry.node)}
    met = {line for line, error in run.raised if error in failure.errors} if failure.is_crash else reached
    if meant and (failure.is_crash or not failure.output) and not lines & met:
        line = meant[-1].node.lineno
        yield fault(ID, line, f"Without the patch, the test does not meet the fault on line {line}. {_CALL_IT}")


def _lines(output: str) -> list[str]:
    return [line.rstrip() for line in output.strip().split("\n")]
