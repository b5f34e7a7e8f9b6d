"""What the model reads. Every conversation of a kind starts with the same messages, so a server can cache them."""

import json
from collections.abc import Sequence

from ..errors import excerpt
from ..finding import Finding
from ..models import Message
from ..patch import Edit, Patch
from ..source import Source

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


def task(source: Source, finding: Finding, lines: Sequence[range]) -> str:
    return f"{_window(source, finding, lines)}\n{_instruction(finding, lines)}"


def refusal(note: str) -> str:
    return f"Refused: {excerpt(note, _NOTE_CHARACTERS)}\nGive a different answer, in the original line numbers."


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


def _window(source: Source, finding: Finding, lines: Sequence[range]) -> str:
    """As few lines as the rule allows, since small models copy neighbouring lines into the edit."""
    numbers = shown(lines) | {finding.line}
    if finding.code == "F401" and _stands_apart(source, finding, lines[0]):
        numbers = {finding.line}
    elif not finding.is_guarded:
        numbers.update(range(lines[0].start - 2, lines[0].start), range(lines[0].stop, lines[0].stop + 2))
    rows: list[str] = []
    for number in sorted(number for number in numbers if 1 <= number <= len(source.lines)):
        if rows and number - 1 not in numbers:
            rows.append("...")
        text = source.line(number)
        rows.append(f"{number}: {_json(text[:_WIDTH])}" + (" (cut short)" if len(text) > _WIDTH else ""))
    return "\n".join(rows)


def _stands_apart(source: Source, finding: Finding, statement: range) -> bool:
    """Whether the name is inside an import of several lines that keeps other names, so that its line is enough."""
    text = "".join(map(source.line, statement))
    return finding.line in statement[1:-1] and "\\" not in text and text.count(",") > 1


def _instruction(finding: Finding, lines: Sequence[range]) -> str:
    name, where = f"`{excerpt(finding.flagged)}`", f"line {finding.line}"
    match finding.code:
        case "F401":
            return f"F401: {name} on {where} is imported but unused. Remove {name}. Keep any other names."
        case "F811" if len(lines) > 1:
            return f"F811: {name} is defined twice. Delete the first one: {_spans(lines[:1])}."
        case "F841":
            also = f" It is also assigned on {_spans(lines[1:])}." if len(lines) > 1 else ""
            return f"F841: the variable {name} on {where} is unused.{also} Remove {name}. Keep any call."
    return f"{finding.code} on {where}, at {name}: {excerpt(finding.message, _WIDTH)}\nEdit only {_spans(lines)}."


def _spans(lines: Sequence[range]) -> str:
    return ", ".join(f"line {span[0]}" if len(span) == 1 else f"lines {span[0]} to {span[-1]}" for span in lines)


def _json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False)


def _shot(code: str, name: str, text: str, line: int, replace: str = "", twin: range | None = None) -> list[Message]:
    """An example exchange about `line`. `text` starts there, or at the earlier `twin`, which the answer deletes."""
    spans = [range(line, line + 1)] if twin is None else [twin, range(line, line + 1)]
    source = Source("\n" * (spans[0].start - 1) + text)
    edit = Edit(spans[0][0], spans[0][-1], replace)
    return [
        Message(role="user", content=task(source, Finding(line, 0, line, 0, code, "", name), spans)),
        Message(role="assistant", content=_json({"edits": [edit.to_json()]})),
    ]


FIX_PREFIX: tuple[Message, ...] = (
    Message(role="system", content=_FIX_RULES),
    *_shot("F841", "limit", "    limit = 10", 58),
    *_shot("F401", "Oval", "from shapes import Box, Oval, Star", 7, "from shapes import Box, Star"),
    *_shot("F811", "Cart", "class Cart:\n    items = ()\n    size = 0\n\nclass Cart(Base):", 24, twin=range(20, 23)),
    *_shot("F841", "problem", "    except KeyError as problem:", 16, "    except KeyError:"),
    *_shot("F401", "shutil", "import shutil", 4),
    *_shot("F811", "Pen", "from ink import Pen\n\nfrom ink import Pen", 11, twin=range(9, 10)),
    *_shot("F401", "tan", "    cos, tan, sin,", 13, "    cos, sin,"),
    *_shot("F841", "sent", "        sent = link.send(frame, 2)", 31, "        link.send(frame, 2)"),
)
