"""Tool calls as JSON: the schema that a model answers in, its description, and how to read an answer.

The schema keeps to what Ollama, llama-server and OpenAI's strict mode all honour, as in `proposers.answers`.
"""

import contextlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

import llm

from ..models import Answer, Schema
from ..proposers.answers import object_of

FINISH = llm.Tool(
    "finish",
    "End the task, when it is done or cannot be done, and tell the user.",
    {"properties": {"answer": {"type": "string"}}, "required": ["answer"]},
)

_FORM = '{"plan": "what is wrong and what must change, in one sentence", "call": {"tool": NAME, ARGUMENT: VALUE, ...}}'


class Unreadable(Exception):
    """The answer is not a call. The message is for the model."""


def schema(tools: Sequence[llm.Tool]) -> Schema:
    """Strict mode has no optional properties, so each tool has a short form, and a form with all its arguments."""
    forms = []
    for tool in tools:
        properties, required = tool.input_schema.get("properties", {}), tool.input_schema.get("required", [])
        for names in dict.fromkeys((tuple(required), tuple(properties))):
            name = {"type": "string", "enum": [tool.name]}
            forms.append(object_of(**{"tool": name} | {argument: _plain(properties[argument]) for argument in names}))
    return object_of(plan={"type": "string"}, call={"anyOf": forms})


def description(tools: Sequence[llm.Tool]) -> str:
    lines = [f"Answer with one tool call, as JSON: {_FORM}. You then get its result. The tools:"]
    for tool in tools:
        required = tool.input_schema.get("required", [])
        arguments = ", ".join(
            name if name in required else f"{name}={json.dumps(details.get('default'))}"
            for name, details in tool.input_schema.get("properties", {}).items()
        )
        lines.append(f"- {tool.name}({arguments}): {tool.description}")
    return "\n".join(lines)


def spelled(name: str, arguments: dict[str, Any]) -> str:
    return json.dumps({"call": {"tool": name, **arguments}}, ensure_ascii=False)


def read(answer: Answer) -> tuple[str, dict[str, Any]]:
    """The tool's name and arguments. A server may ignore the schema, so the usual other spellings are read too."""
    if answer.is_cut_off:
        raise Unreadable("Your answer was too long and was cut off. Make a smaller edit.")
    data = next(_objects(answer.text), None)
    match data.get("call", data) if data else None:
        case {"tool": str(name), **arguments} | {"name": str(name), **arguments}:
            inner = arguments.get("arguments")
            return name, {str(key): value for key, value in (inner if isinstance(inner, dict) else arguments).items()}
        case {"answer": str(text)}:
            return FINISH.name, {"answer": text}
    raise Unreadable(f"Your answer was not a tool call. Answer with JSON only: {_FORM}")


def _objects(text: str) -> Iterator[dict[str, Any]]:
    """The whole answer, or what starts a line of it or of a fence in it."""
    for start in (text.find("{"), text.find("\n{") + 1):
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(data := json.JSONDecoder(strict=False).raw_decode(text, max(start, 0))[0], dict):
                yield data


def _plain(details: Schema) -> Schema:
    return {key: value for key, value in details.items() if key not in ("default", "title")}
