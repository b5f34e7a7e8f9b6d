"""Gives tool calling to a model that has none, so that `llm`'s own loop can drive it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import llm
from llm.parts import TextPart, ToolCallPart, ToolResultPart

from ..core.errors import ModelError
from ..models import Answer, Message, Question, estimated_tokens
from . import json_calls
from .text import shortened

UNREADABLE = "unreadable_answer"
"""Stands for a bad answer, so that it takes a step and the model hears what was wrong."""
FEEDBACK = "You are not done:"
"""Starts a message that comes from the agent, and not from the user."""
PASSES = "passes now. If that completes the task, call finish."

_MAX_ANSWER_TOKENS = 8192
_OLD_CHARACTERS = 300
_ADVICE = " to fit your context; ask for less at a time"


@dataclass(frozen=True)
class _Turn:
    """What the model said, if anything, and what it was told next."""

    said: str
    told: str
    tool: str | None = None

    @property
    def tokens(self) -> int:
        return estimated_tokens(self.said, self.told)


class JsonModel(llm.Model):
    supports_tools = True

    def __init__(self, model_id: str, ask: Callable[[Question], Answer], context: int) -> None:
        self.model_id = model_id
        self._ask = ask
        self._context = context

    def execute(
        self, prompt: llm.Prompt, stream: bool, response: llm.Response, conversation: llm.Conversation | None
    ) -> Iterator[str]:
        tools = [*(tool for tool in prompt.tools if isinstance(tool, llm.Tool)), json_calls.FINISH]
        system = f"{prompt.system}\n\n{json_calls.description(tools)}"
        turns = _turns(prompt)
        if len(turns) > 1 and turns[-1] == turns[-2]:  # At temperature 0, it would make that call for ever.
            tools = [tool for tool in tools if tool.name != turns[-1].tool]
        if len(turns) > 1 and turns[-2].told.endswith(PASSES) and "\nNo change: " in turns[-1].told:
            tools = [json_calls.FINISH]  # It has nothing to add, and does not think of stopping.
        room = self._context - min(self._context // 4, _MAX_ANSWER_TOKENS) - estimated_tokens(system)
        messages = [Message(role="system", content=system), *_messages(_fitted(turns, room))]
        left = self._context - estimated_tokens(*(message["content"] for message in messages))
        repeats = len(turns) - len(set(turns))
        answer = self._ask(Question(messages, json_calls.schema(tools), min(left, _MAX_ANSWER_TOKENS), repeats))
        if answer.tokens:
            response.set_usage(input=answer.tokens[0], output=answer.tokens[1])
        try:
            name, arguments = json_calls.read(answer)
        except json_calls.Unreadable as error:
            name, arguments = UNREADABLE, {"text": shortened(answer.text, _OLD_CHARACTERS), "fault": str(error)}
        if name == json_calls.FINISH.name:
            yield str(arguments.get("answer", ""))
        else:
            response.add_tool_call(llm.ToolCall(name, arguments))


def asking(model: llm.Model | llm.KeyModel) -> Callable[[Question], Answer]:
    """Asks one of `llm`'s models. The talk goes as one prompt, which every plugin understands."""

    def ask(question: Question) -> Answer:
        system, *rest = question.messages
        talk = "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in rest)
        schema = question.schema if model.supports_schema else None
        return Answer(model.prompt(talk, system=system["content"], schema=schema, stream=False).text())

    return ask


def _turns(prompt: llm.Prompt) -> list[_Turn]:
    turns = []
    said, fault = "", None
    for message in prompt.messages:
        for part in message.parts:
            if isinstance(part, ToolCallPart) and part.name == UNREADABLE:
                said, fault = str(part.arguments.get("text")), part.arguments.get("fault")
            elif isinstance(part, ToolCallPart):
                said = json_calls.spelled(part.name, part.arguments)
            elif isinstance(part, ToolResultPart):
                turns.append(_Turn(said, fault or f"Result of {part.name}:\n{part.output}", part.name))
                said, fault = "", None
            elif isinstance(part, TextPart) and message.role == "assistant":
                said = json_calls.spelled(json_calls.FINISH.name, {"answer": part.text})
            elif isinstance(part, TextPart) and message.role == "user":
                turns.append(_Turn(said, part.text, json_calls.FINISH.name if part.text.startswith(FEEDBACK) else None))
                said = ""
    return turns


def _fitted(turns: Sequence[_Turn], room: int) -> list[_Turn]:
    """The task stays whole. The last result gets up to two thirds of the rest, and older turns shrink or go."""
    task = max(position for position, turn in enumerate(turns) if turn.tool is None)
    kept = {task: replace(turns[task], said=shortened(turns[task].said, _OLD_CHARACTERS))}
    if (room := room - kept[task].tokens) < _OLD_CHARACTERS:
        raise ModelError("The task and the tools leave the model no room to work. Raise `model.context`.")
    for position in reversed(range(len(turns))):
        if position == task:
            continue
        turn = turns[position]
        share = room * 2 // 3 if position == len(turns) - 1 else room // 2
        limit = 3 * share
        while turn.tokens > share and limit > _OLD_CHARACTERS:
            limit = max(limit * 3 // 4, _OLD_CHARACTERS)
            said = shortened(turns[position].said, max(limit // 3, _OLD_CHARACTERS // 2))
            turn = replace(turn, said=said, told=shortened(turns[position].told, limit, _ADVICE))
        if turn.tokens > room:
            break
        kept[position], room = turn, room - turn.tokens
    return [kept[position] for position in sorted(kept)]


def _messages(turns: Sequence[_Turn]) -> list[Message]:
    """Some chat templates insist that the user starts, and that the two take turns."""
    messages: list[Message] = []
    for turn in turns:
        sides: list[tuple[Literal["user", "assistant"], str]] = [("assistant", turn.said), ("user", turn.told)]
        for role, text in sides[not (messages and turn.said) :]:
            if messages and messages[-1]["role"] == role:
                text = f"{messages.pop()['content']}\n\n{text}"
            messages.append(Message(role=role, content=text.encode(errors="backslashreplace").decode()))
    return messages
