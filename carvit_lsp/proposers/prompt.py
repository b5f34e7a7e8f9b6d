"""What the model reads. Every conversation of a kind starts with the same messages, so a server can cache them."""

import json
from collections.abc import Sequence

from ..core.errors import excerpt
from ..core.finding import Finding
from ..core.patch import Edit, Patch
from ..core.source import Source
from ..models import Message, estimated_tokens
from .instructions import spelled, steps_for

_MOST_LINES = 12
"""Of one range. A longer one shows only its ends and the flagged line."""
_WIDTH = 200
_NOTE_CHARACTERS = 400

_FIX_RULES = """You fix one lint finding in Python code with the smallest edit. The program must behave the same.
Answer with JSON only: {"edits": [EDIT]}. An EDIT is {"line": N, "replace": TEXT} or \
{"start_line": A, "end_line": B, "replace": TEXT}.
TEXT is the new code for those whole lines, with its indentation. "" deletes them. Keep every call and comment."""

_FORMAT_RULES = """You reformat a Python file in PEP 8 style. Change only layout: spaces, line breaks and quotes.
Keep all code, comments and docstrings, and any #! line. Answer with JSON only: {"file": TEXT}."""


def prefix(context: int) -> list[Message]:
    """`FIX_PREFIX`, less its last examples if it would take over half of the context."""
    messages = list(FIX_PREFIX)
    while len(messages) > 1 and estimated_tokens(*(message["content"] for message in messages)) > context // 2:
        del messages[-2:]
    return messages


def task(source: Source, finding: Finding, lines: Sequence[range]) -> str:
    """`lines` are the ranges that may be edited, the most relevant first."""
    name = f"`{excerpt(finding.flagged)}`"
    if not (steps := steps_for(source, finding, lines)):
        instruction = f"{finding.code} on line {finding.line}, at {name}: {excerpt(finding.message, _WIDTH)}"
        window = _window(source, shown(lines) | {finding.line})
        return f"{window}\n{instruction}\nEdit only {', '.join(map(spelled, lines))}."
    # As few lines as will do, since small models copy neighbouring lines into the edit.
    window = _window(source, shown([step.lines for step in steps]))
    state = "defined twice" if finding.policy.edits == "redefinition" else "unused"
    return f"{window}\n{finding.code}: {name} is {state}. {' '.join(step.text for step in steps)}"


def refusal(note: str) -> str:
    return f"Refused: {excerpt(note, _NOTE_CHARACTERS)}\nGive a different answer, in the original line numbers."


def warning(patch: Patch, note: str) -> str:
    return f"\nNot {_json(patch.to_json())[:_NOTE_CHARACTERS]}, which was refused: {excerpt(note, _NOTE_CHARACTERS)}"


def choices(candidates: Sequence[Patch]) -> str:
    listed = (f"{number}. {_json(patch.to_json())[:600]}" for number, patch in enumerate(candidates, 1))
    return "\n".join(['This time pick one of these patches, and answer {"choice": N}.', *listed])


def formatting(source: Source, notes: Sequence[str]) -> list[Message]:
    refusals = "".join(f"An earlier answer was refused: {excerpt(note, _NOTE_CHARACTERS)}\n" for note in notes)
    return [
        Message(role="system", content=_FORMAT_RULES),
        Message(role="user", content=_json({"file": "# Sizes.\ndef area( w,h ) :\n  return w*h # m2\n"})),
        Message(role="assistant", content=_json({"file": "# Sizes.\ndef area(w, h):\n    return w * h  # m2\n"})),
        Message(role="user", content=refusals + _json({"file": source.text})),
    ]


def shown(lines: Sequence[range]) -> set[int]:
    """The editable lines that the window has room for."""
    numbers: set[int] = set()
    for index, span in enumerate(lines):
        half = _MOST_LINES // 2 if index == 0 else 1
        numbers.update(span[:half], span[-half:])
    return numbers


def _window(source: Source, numbers: set[int]) -> str:
    rows: list[str] = []
    for number in sorted(number for number in numbers if 1 <= number <= len(source.lines)):
        if rows and number - 1 not in numbers:
            rows.append("...")
        text = source.line(number)
        rows.append(f"{number}: {_json(text[:_WIDTH])}" + (" (cut short)" if len(text) > _WIDTH else ""))
    return "\n".join(rows)


def _json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False)


def _shot(line: int, old: str, instruction: str, new: str) -> list[Message]:
    """An example exchange, in which the lines `old`, from `line` on, become `new`."""
    source = Source("\n" * (line - 1) + old)
    edit = Edit(line, len(source.lines), new)
    return [
        Message(role="user", content=f"{_window(source, set(range(edit.start, edit.end + 1)))}\n{instruction}"),
        Message(role="assistant", content=_json({"edits": [edit.to_json()]})),
    ]


FIX_PREFIX: tuple[Message, ...] = (
    Message(role="system", content=_FIX_RULES),
    *_shot(58, "    limit = 10", "F841: `limit` is unused. Delete line 58.", ""),
    *_shot(
        35,
        "    area = w * h\n    return area",
        "RET504 on line 36, at `area`: Unnecessary assignment to `area` before `return`\nEdit only lines 35 to 36.",
        "    return w * h",
    ),
    *_shot(
        20, "class Cart:\n    items = ()\n    size = 0", "F811: `Cart` is defined twice. Delete lines 20 to 22.", ""
    ),
    *_shot(
        7,
        "from shapes import Oval, Box, Star, Ring",
        "F401: `Oval` is unused. Remove `Oval, ` from line 7. Keep the rest.",
        "from shapes import Box, Star, Ring",
    ),
    *_shot(
        9,
        "        return None",
        "RET501: `None` is needless. Replace `return None` on line 9 with `return`. Keep the indentation.",
        "        return",
    ),
    *_shot(
        16,
        "    except KeyError as problem:",
        "F841: `problem` is unused. Remove ` as problem` from line 16. Keep the rest.",
        "    except KeyError:",
    ),
    *_shot(4, "import shutil", "F401: `shutil` is unused. Delete line 4.", ""),
    *_shot(
        42,
        "    book(range(0, seats), spare,",
        "PIE808: `0` is needless. Remove `0, ` from line 42. Keep the rest.",
        "    book(range(seats), spare,",
    ),
    *_shot(
        31,
        "        sent = link.send(frame, 2)",
        "F841: `sent` is unused. Remove `sent = ` from line 31. Keep the rest.",
        "        link.send(frame, 2)",
    ),
    *_shot(
        12,
        "    for row in open(path, 'r'):  # may be long",
        "UP015: `'r'` is needless. Remove `, 'r'` from line 12. Keep the rest, and the comment `# may be long`.",
        "    for row in open(path):  # may be long",
    ),
    *_shot(
        27,
        "    spare = rooms[floor] or build(floor)",
        "F841: `spare` is unused. Remove `spare = ` from line 27. Keep the rest.",
        "    rooms[floor] or build(floor)",
    ),
)
