"""What the model reads for a repair."""

import ast
import contextlib
import json
import re
from collections.abc import Iterator, Sequence

from ..analysis.module import Module, ParseError, statements
from ..analysis.scopes import DEFINITIONS, FUNCTIONS
from ..core.errors import excerpt
from ..core.finding import Finding
from ..core.receipt import Receipt
from ..core.source import Source
from ..models import Message

_WIDTH = 300
_MOST_FINDINGS = 5
_NEIGHBOURS = 6

_RULES = """You repair a Python file that fails, with the smallest edit that corrects the cause.
Answer with JSON only: {"patch": [EDIT], "test": CODE, "expected_output": TEXT}.
An EDIT is {"line": N, "replace": TEXT} or {"start_line": A, "end_line": B, "replace": TEXT}. TEXT replaces those \
whole lines, with its indentation. To add a line, repeat the old one with it.
"test" is a short script that calls the repaired function with the input that went wrong, and prints the result. \
The file's names are already defined there, and what the file itself prints is not shown. If the fault is in no \
function, print a variable, or run the file with runpy.run_path.
"expected_output" is exactly what the test prints after the patch.
Keep every call, assert, test, definition and docstring. Never hide the error with exit or a broad except."""


def task(
    name: str, source: Source, run: Receipt, lines: Sequence[int], findings: Sequence[Finding], context: int
) -> str:
    """`lines` are where the fault shows. `context` is in tokens, of which code may take a third."""
    parts = [f"{name}:", _window(source, lines, run.output, context)]
    if run.success:
        parts.append(f"`{run.command}` succeeds, but the code has a bug. Repair the first of these:")
    else:
        parts += [f"`{run.command}` {run.ending}:", _tail(run.output, context * 4 // 10)]
    parts += [f"{f.code} on line {f.line}: {excerpt(f.message, 150)}" for f in findings[:_MOST_FINDINGS]]
    return "\n".join(parts)


def refusal(note: str, output: str | None, characters: int) -> str:
    said = "" if output is None else f"The last run printed:\n{_tail(output, characters)}\n"
    return f"Refused: {excerpt(note, 400)}\n{said}Give a different answer, in the original line numbers."


def refusal_of_the_test(note: str, failed: str, output: str, characters: int) -> str:
    """`failed` is the statement at which the run began to go wrong, if that is known. `output` is the patched run's."""
    where = f"Without the patch, the run failed at `{excerpt(failed, 200)}`. Test that input, and no other.\n"
    return (
        f"The patch works, and is kept. With it, the run prints:\n{_tail(output, characters)}\n"
        f"Only the test was refused: {excerpt(note, 400)}\n{where * bool(failed)}"
        'Answer with only {"test": CODE, "expected_output": TEXT}. TEXT is what the test prints with the patch.'
    )


def _tail(output: str, characters: int) -> str:
    text = output.strip() or "(nothing)"
    return text if len(text.encode(errors="replace")) <= characters else "..." + _last_bytes(text, characters)


def _last_bytes(text: str, count: int) -> str:
    return text.encode(errors="replace")[-count:].decode(errors="ignore")


def _window(source: Source, lines: Sequence[int], output: str, characters: int) -> str:
    rows: dict[int, str] = {}
    for number in _by_relevance(source, lines, output):
        if number not in rows and 1 <= number <= len(source.lines):
            text = source.line(number)
            row = f"{number}: {json.dumps(text[:_WIDTH], ensure_ascii=False)}" + " (cut short)" * (len(text) > _WIDTH)
            characters -= len(row.encode(errors="replace")) + 1
            if characters < 0:
                break
            rows[number] = row
    return "\n".join("...\n" * (n > 1 and n - 1 not in rows) + rows[n] for n in sorted(rows))


def _by_relevance(source: Source, lines: Sequence[int], output: str) -> Iterator[int]:
    """The failing lines, their functions, the definitions that those or the output name, the imports, the rest."""
    deepest_first = list(reversed(lines))
    yield from deepest_first
    yield from (line + step for line in deepest_first[:1] for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1))
    with contextlib.suppress(ParseError):
        module = Module(source)
        definitions = [node for node in statements(module.tree.body) if isinstance(node, DEFINITIONS)]
        spans = [module.full_lines(node) for node in definitions if isinstance(node, FUNCTIONS)]
        around = [number for line in deepest_first for span in spans if line in span for number in span]
        yield from around
        named = set(re.findall(r"\w+", " ".join([output, *map(source.line, [*lines, *around])])))
        for node in sorted((d for d in definitions if d.name in named), key=lambda d: len(module.full_lines(d))):
            yield from module.full_lines(node)
        for statement in module.tree.body:
            if isinstance(statement, (ast.Import, ast.ImportFrom, ast.Assign)):
                yield from module.full_lines(statement)
    centre = deepest_first[0] if lines else 1
    yield from sorted(range(1, len(source.lines) + 1), key=lambda number: abs(number - centre))


def _shot(name: str, code: str, error: str, line: int, replace: str, test: str, expected: str) -> list[Message]:
    output = f'Traceback (most recent call last):\n  File "{name}", line {line}\n{error}'
    run = Receipt(f"python {name}", output, 1, 0, "")
    answer = {"patch": [{"line": line, "replace": replace}], "test": test, "expected_output": expected}
    return [
        Message(role="user", content=task(name, Source(code), run, [line], [], 1000)),
        Message(role="assistant", content=json.dumps(answer)),
    ]


PREFIX: tuple[Message, ...] = (
    Message(role="system", content=_RULES),
    *_shot(
        "tags.py",
        'def label(size):\n    return "size " + size\n\nprint(label(4))\n',
        'TypeError: can only concatenate str (not "int") to str',
        2,
        '    return "size " + str(size)',
        "print(label(4))",
        "size 4",
    ),
    *_shot(
        "users.py",
        'USERS = {"a": "Ada"}\n\ndef greet(key):\n    name = USERS.get(key)\n    return name.upper()\n\ngreet("z")\n',
        "AttributeError: 'NoneType' object has no attribute 'upper'",
        5,
        '    if name is None:\n        return "GUEST"\n    return name.upper()',
        'print(greet("z"))',
        "GUEST",
    ),
)
