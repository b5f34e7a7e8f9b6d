"""Runs tests inside the sandbox, in the project's Python. It uses only the standard library, and is never imported.

    python harness.py TEST_FILE    a repair's new test
    python harness.py unittest     the tests that were there, for those that pytest does not run

`order.json`, beside it, names the file under repair and the place for the report. That file is loaded one statement at
a time, past any that fails, so that a test reaches the functions of a script that crashes half way.
"""

from __future__ import annotations

import _thread
import ast
import contextlib
import doctest
import importlib.machinery
import importlib.util
import inspect
import json
import os
import runpy
import signal
import sys
import tempfile
import threading
import traceback
import unittest
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

ORDER = json.loads(Path(__file__).with_name("order.json").read_bytes())
SECONDS, MODULE, FILE = ORDER["seconds"], ORDER["module"], Path(ORDER["file"]).resolve()
MOST_PRINTED = 4000
DECLARATIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Lenient(importlib.machinery.SourceFileLoader):
    """Finds and loads the file under repair."""

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        return importlib.util.spec_from_file_location(name, FILE, loader=self) if name == MODULE else None

    def exec_module(self, module: ModuleType) -> None:
        data, seconds = FILE.read_bytes(), SECONDS / 4
        futures = compile(data, str(FILE), "exec", dont_inherit=True).co_flags & annotations.compiler_flag
        for index, statement in enumerate(ast.parse(data).body):
            if index and isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
                continue  # Alone, it would count as the docstring.
            code = compile(ast.Module([statement], []), str(FILE), "exec", futures, dont_inherit=True)
            try:
                with limited(SECONDS if isinstance(statement, DECLARATIONS) else seconds):
                    exec(code, vars(module))
            except KeyboardInterrupt:
                seconds /= 4
            except BaseException:
                continue


class Watch:
    """What a test does with the file. `called` are lines run by its own calls, `rerun` by running the file again."""

    def __init__(self) -> None:
        self.lines: dict[str, set[int]] = {"called": set(), "rerun": set()}
        self.raised: set[tuple[int, str]] = set()
        self.started: set[object] = set()
        self.reads_source = False
        self._depth = 0

    def on_call(self, frame: FrameType, event: str, _: object) -> Any:
        code = frame.f_code
        self.started.add(code)
        if not (code.co_filename.endswith(FILE.name) and Path(code.co_filename).resolve() == FILE):
            return None
        self._depth += code.co_name == "<module>"
        return self.on_event

    def on_event(self, frame: FrameType, event: str, detail: Any) -> Any:
        if event == "return":
            self._depth -= frame.f_code.co_name == "<module>"
        elif event == "exception":
            self.raised.add((frame.f_lineno, detail[0].__name__))
        else:
            self.lines["rerun" if self._depth else "called"].add(frame.f_lineno)
        return self.on_event

    def on_audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], (str, os.PathLike)) and Path(arguments[0]).resolve() == FILE:
            openers = {frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(sys._getframe())}
            self.reads_source |= not openers & {MODULE, "runpy", "importlib._bootstrap", "traceback", "warnings"}


def run_new(path: str) -> dict[str, Any]:
    tree, watch, failure = ast.parse(Path(path).read_bytes()), Watch(), None
    names: dict[str, Any] = {}
    printed: list[str] = []
    try:
        if not only_imports_the_file(tree):
            names = dict(vars(loaded()))
            names.setdefault(MODULE.rpartition(".")[2], sys.modules[MODULE])
        sys.addaudithook(watch.on_audit)
        with captured(printed, 1), limited(SECONDS * 0.4):
            threading.settrace(watch.on_call)
            sys.settrace(watch.on_call)
            try:
                play(tree, path, names, watch)
            finally:
                sys.settrace(None)
    except BaseException as error:
        failure = None if isinstance(error, SystemExit) and not error.code and watch.lines["rerun"] else error
    text = "".join(printed)[:MOST_PRINTED]
    report: dict[str, Any] = {name: sorted(lines) for name, lines in watch.lines.items()}
    report.update(
        raised=sorted(watch.raised), printed=text, reads_source=watch.reads_source, error=None, is_own_error=False
    )
    print(text, end="", flush=True)
    if failure:
        frames = [frame for frame in traceback.extract_tb(failure.__traceback__) if frame.filename != __file__]
        said = "".join(traceback.format_exception_only(type(failure), failure)).strip()
        said = "TimeoutError: it does not end" if isinstance(failure, KeyboardInterrupt) else said
        print("Traceback (most recent call last):\n", *traceback.format_list(frames[-8:]), said, sep="")
        report.update(error=said[-300:], is_own_error=bool(frames) and frames[-1].filename == path)
    return report


def play(tree: ast.Module, path: str, names: dict[str, Any], watch: Watch) -> None:
    """Takes a script, test functions, or an expression whose value is to be printed."""
    known = dict(names)
    names.update(__name__="__main__", __file__=path)
    vars(unittest)["main"] = lambda *_, **__: None  # It would look for cases in this script, and exit.
    last = tree.body[-1] if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(ast.Module(tree.body[:-1] if last else tree.body, []), path, "exec", dont_inherit=True), names)
    if last and (value := eval(compile(ast.Expression(last.value), path, "eval"), names)) is not None:
        print(value)
    for name, test in tests_in({name: value for name, value in names.items() if known.get(name) is not value}):
        if getattr(names.get(name), "__code__", None) not in watch.started:
            test()


def only_imports_the_file(tree: ast.Module) -> bool:
    """Such a test is about what the import itself does."""
    nodes = list(ast.walk(tree))
    aliases = [alias for node in nodes if isinstance(node, ast.Import) for alias in node.names if alias.name == MODULE]
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    return bool(aliases) and not any((alias.asname or MODULE.partition(".")[0]) in used for alias in aliases)


def run_existing(paths: list[str]) -> dict[str, str]:
    """The file's doctests and its own tests, and those of other files, for a project without pytest."""
    outcomes: dict[str, str] = {}

    def attempt(name: str, test: Callable[[], object]) -> None:
        try:
            with captured([], 1, 2):
                test()
            outcomes[name] = "passed"
        except BaseException as error:
            outcomes[name] = "skipped" if type(error).__name__.startswith("Skip") else "failed"

    def check_examples(examples: doctest.DocTest) -> None:
        assert not doctest.DocTestRunner(verbose=False).run(examples).failed

    def run_own() -> None:
        module = loaded()
        for examples in doctest.DocTestFinder().find(module):
            if examples.examples:
                attempt(f"the doctest of {examples.name}", partial(check_examples, examples))
        for name, test in tests_in(vars(module)):
            attempt(f"{FILE.name}::{name}", test)

    def run_file(path: str) -> None:
        sys.path.append(str(Path(path).resolve().parent))
        for name, test in tests_in(runpy.run_path(path)):
            attempt(f"{path}::{name}", test)

    attempt(FILE.name, run_own)
    for path in paths:
        attempt(path, partial(run_file, path))
    print(*(f"{outcome}: {name}" for name, outcome in outcomes.items()), sep="\n")
    return outcomes


def tests_in(names: dict[str, Any]) -> Iterator[tuple[str, Callable[[], object]]]:
    """Those that need no fixture."""
    for name, value in list(names.items()):
        if inspect.isclass(value) and issubclass(value, unittest.TestCase):
            for method in unittest.defaultTestLoader.getTestCaseNames(value):
                yield f"{name}::{method}", unittest.TestSuite([value(method)]).debug
        elif inspect.isclass(value) and name.startswith("Test") and not inspect.signature(value).parameters:
            methods = {method: getattr(value(), method) for method in dir(value) if method.startswith("test")}
            yield from ((f"{name}::{method}", test) for method, test in tests_in(methods))
        elif name.startswith("test") and inspect.isroutine(value) and not inspect.signature(value).parameters:
            yield name, value


def loaded() -> ModuleType:
    finder = Lenient(MODULE, str(FILE))
    sys.meta_path.insert(0, finder)
    try:
        with captured([], 1, 2):
            return importlib.import_module(MODULE)
    finally:
        sys.meta_path.remove(finder)


@contextlib.contextmanager
def limited(seconds: float) -> Iterator[None]:
    """Raises KeyboardInterrupt in a block that takes longer."""
    timer = threading.Timer(seconds, _thread.interrupt_main)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


@contextlib.contextmanager
def captured(into: list[str], *descriptors: int) -> Iterator[None]:
    saved = [os.dup(descriptor) for descriptor in descriptors]
    with tempfile.TemporaryFile() as file:
        for descriptor in descriptors:
            os.dup2(file.fileno(), descriptor)
        try:
            yield
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
            for descriptor, copy in zip(descriptors, saved):  # noqa: B905 (the project's Python may be older)
                os.dup2(copy, descriptor)
                os.close(copy)
            file.seek(0)
            into.append(file.read(4 * MOST_PRINTED).decode(errors="replace"))


def main() -> None:
    test = sys.argv[1]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv, sys.path[:1] = [str(FILE)], [str(Path(ORDER["folder"]).resolve()), str(Path.cwd())]
    sys.modules.pop(MODULE, None)
    report = {"outcomes": run_existing(ORDER["others"])} if test == "unittest" else run_new(test)
    Path(ORDER["report"]).write_text(json.dumps(report))
    sys.stdout.flush()
    os._exit(bool(report.get("error")))  # The file may have left a thread running.


if __name__ == "__main__":
    main()
