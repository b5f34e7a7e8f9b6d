"""The runs behind a repair, each on a copy of the project with one version of the file in it."""

import dataclasses
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from threading import Event
from typing import Any

from ..core.errors import SourceError
from ..core.receipt import Receipt
from ..fixer.fixer import Fixer
from ..receipts import Runner
from ..system.programs import quoted, with_variable

_FOLDER = PurePosixPath(".carvit")
_HARNESS, _ORDER, _TEST = (str(_FOLDER / name) for name in ("harness.py", "order.json", "new_test.py"))
_PYTEST = "python -m pytest -q --continue-on-collection-errors --maxfail=0"
_ALL_OF_PYTEST = re.compile(r"(python3? -m )?pytest( -[qv]+)*")
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py|tests?\.py")


@dataclass(frozen=True)
class TestRun:
    """What the harness saw of the new test. The lists hold lines of the file under repair.

    `called` ran by the test's own calls, `rerun` by running the whole file again, and `raised` had the named exception.
    `is_own_error` means that `error` arose in the test's own code.
    """

    receipt: Receipt
    printed: str = ""
    error: str | None = "It ended before it could be judged."
    is_own_error: bool = True
    reads_source: bool = False
    called: list[int] = field(default_factory=list)
    rerun: list[int] = field(default_factory=list)
    raised: list[tuple[int, str]] = field(default_factory=list)


class Runs:
    """`buffers` are the unsaved texts of other files. Without a `command`, the run is of the file itself."""

    def __init__(
        self, fixer: Fixer, path: Path, before: str, command: str | None, buffers: Mapping[Path, str], cancel: Event
    ) -> None:
        root, self._file = fixer.root.resolve(), path.resolve()
        if not self._file.is_relative_to(root):
            raise SourceError(f"It lies outside its project, {root}, so a run of that project would not use it.")
        self.name = self._file.relative_to(root).as_posix()
        self._fixer, self._buffers, self._cancel = fixer, buffers, cancel
        self._runner = Runner(root, fixer.settings)
        self._folder, self.module = _import_place(root, self._file, before)
        self.command = command or self._own_command(before)
        self._existing: dict[str, list[Receipt]] = {}

    def run(self, text: str, command: str | None = None) -> Receipt:
        return self._runner.run(command or self.command, {**self._buffers, self._file: text}, self._cancel)

    def test(self, text: str, test: str) -> TestRun:
        receipt, report = self._harness(_TEST, text, {Path(_TEST): test.encode()}, [])
        known = {each.name for each in dataclasses.fields(TestRun)} - {"receipt"}
        return TestRun(receipt, **report) if report.keys() == known else TestRun(receipt)

    def existing(self, text: str, before: str) -> list[Receipt]:
        """The runs of the tests that the command may leave out. In each, `tests` is None if it gave no outcomes."""
        if text not in self._existing:
            receipts, others = [], self._test_files
            if others and self._has_pytest:
                if not _ALL_OF_PYTEST.fullmatch(self.command):
                    receipts.append(self.run(text, _PYTEST))
                others = [name for name in others if PurePosixPath(name).name in ("test.py", "tests.py")]
            if others or re.search(r">>>|\bdef test|TestCase", before):
                receipt, report = self._harness("unittest", text, {}, others)
                receipts.append(dataclasses.replace(receipt, tests=report.get("outcomes")))
            self._existing[text] = receipts
        return self._existing[text]

    @cached_property
    def _test_files(self) -> list[str]:
        root = self._runner.root
        files = {*self._fixer.ruff.files([root]), *self._buffers} - {self._file}
        return sorted(file.relative_to(root).as_posix() for file in files if _TEST_FILE.fullmatch(file.name))

    @cached_property
    def _has_pytest(self) -> bool:
        return self._runner.run("python -c 'import pytest'", cancel=self._cancel).success

    def _harness(
        self, argument: str, text: str, more: Mapping[Path, bytes], others: list[str]
    ) -> tuple[Receipt, dict[str, Any]]:
        order = {"file": self.name, "module": self.module, "folder": self._folder, "others": others}

        def files(report: Path) -> dict[Path, str | bytes]:
            return {
                **self._buffers,
                self._file: text,
                **more,
                Path(_HARNESS): Path(__file__).with_name("harness.py").read_bytes(),
                Path(_ORDER): json.dumps({**order, "report": str(report), "seconds": self._runner.timeout("")}),
            }

        receipt, record = self._runner.run_recording(f"python {_HARNESS} {argument}", files, self._cancel)
        receipt = dataclasses.replace(receipt, code=tuple(c for c in receipt.code if c.path not in (_HARNESS, _ORDER)))
        try:
            return receipt, dict(json.loads(record))
        except (ValueError, TypeError):
            return receipt, {}

    def _own_command(self, text: str) -> str:
        """A module that imports from its own package cannot be run by its path."""
        if "." not in self.module or not _imports_package(text, self.module.partition(".")[0]):
            return f"python {quoted('./' * self.name.startswith('-') + self.name)}"
        command = f"python -m {quoted(self.module)}"
        return command if self._folder == "." else with_variable("PYTHONPATH", self._folder, command)


def _import_place(root: Path, file: Path, text: str) -> tuple[str, str]:
    """The folder from which the file is imported, counted from the root, and its name from there."""
    folder = file.parent
    while folder != root and (folder / "__init__.py").exists():
        folder = folder.parent
    if folder == file.parent != root and _imports_package(text, file.relative_to(root).parts[0]):
        folder = root  # A namespace package.
    parts = [*file.parent.relative_to(folder).parts, file.stem.replace(".", "_")]
    return folder.relative_to(root).as_posix(), ".".join(parts).removesuffix(".__init__")


def _imports_package(text: str, package: str) -> bool:
    return (
        re.search(rf"^[ \t]*(from[ \t]+\.|(from|import)[ \t]+{re.escape(package)}\b)", text, re.MULTILINE) is not None
    )
