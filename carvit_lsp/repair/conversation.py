"""Asks a model for a patch, a test and the test's output. A server may ignore the schema, so reading is lenient."""

import ast
import contextlib
import json
import re
import textwrap
from dataclasses import dataclass
from threading import Event

from ..analysis.module import ParseError, compiled
from ..core.errors import ModelError
from ..core.patch import Patch, PatchError
from ..core.source import Source
from ..fixer import retry
from ..models import Answer, Message, ModelClient, Question, estimated_tokens
from ..proposers import answers
from . import prompt

_MOST_EDITS = 6
_MOST_TOKENS = 700
_FORM = '{"patch": [EDIT], "test": CODE, "expected_output": TEXT}'
_SPELLINGS = (("patch", "edits"), ("test", "testcase", "testcode"), ("expectedoutput", "expected", "output"))
_FENCE = re.compile(r"\A\s*```\w*\n(.*?)\n?```\s*\Z", re.DOTALL)


@dataclass(frozen=True)
class Proposal(retry.Proposal):
    test: str
    expected: str


class Conversation:
    """A retry carries only the last answer and what came of it, so that three attempts fit a small context."""

    def __init__(self, client: ModelClient, source: Source, task: str) -> None:
        self.tokens: tuple[int, int] | None = None
        self._client, self._source = client, source
        self._opening = [*prompt.PREFIX, Message(role="user", content=task)]
        self._retry: list[Message] = []
        self._last = ""
        self._refusals = 0
        self._kept: Patch | None = None

    def ask(self, cancel: Event) -> Proposal:
        """Raises PatchError, with a note for the model, if the answer is unusable; ModelError if there is none."""
        messages, context = [*self._opening, *self._retry], self._client.settings.context
        room = context - estimated_tokens(*(message["content"] for message in messages))
        if room < _MOST_TOKENS // 4:
            raise ModelError(f"The code and its error do not fit in {context} tokens. Raise `model.context`.")
        edits = answers.edits_schema([range(1, max(len(self._source.lines), 1) + 1)], _MOST_EDITS)
        text = {"type": "string"}
        fields = {"patch": edits["properties"]["edits"], "test": text, "expected_output": text}
        if self._kept:
            del fields["patch"]
        schema = edits | {"properties": fields, "required": list(fields)}
        cap = min(room, max(_MOST_TOKENS, context // 8))
        answer = self._client.chat(Question(messages, schema, cap, self._refusals), cancel)
        self.tokens, self._last = answer.tokens, answer.text
        return read(answer, self._source, self._kept)

    def tell(self, note: str, output: str | None) -> None:
        """Says why the last answer was refused, with the output of the last run made of it."""
        self._refusals, self._kept = self._refusals + 1, None
        self._answer_with(prompt.refusal(note, output, self._share))

    def keep(self, patch: Patch, note: str, failed: str, output: str) -> None:
        """The patch works, so the next question is only for its test. That is a new question, unless it is a repeat."""
        text = prompt.refusal_of_the_test(note, failed, output, self._share)
        self._refusals += any(message["content"] == text for message in self._retry)
        self._kept = patch
        self._answer_with(text)

    @property
    def _share(self) -> int:
        return self._client.settings.context * 3 // 10

    def _answer_with(self, text: str) -> None:
        said = self._last[: self._share] or "(nothing)"
        self._retry = [Message(role="assistant", content=said), Message(role="user", content=text)]


def read(answer: Answer, source: Source, kept: Patch | None = None) -> Proposal:
    data = {re.sub(r"[\W_]", "", key).lower(): value for key, value in _object(answer).items()}
    for inner in [value for value in data.values() if isinstance(value, dict) and "code" in value]:
        data |= {"test": inner["code"], **{key.replace("_", ""): value for key, value in inner.items()}}
    edits, test, expected = (next((data[name] for name in names if name in data), None) for names in _SPELLINGS)
    if isinstance(test, list) and all(isinstance(line, str) for line in test):
        test = "\n".join(test)
    if (edits is None and not kept) or expected is None or not isinstance(test, str):
        needed = "a test and its expected output" if kept else f"a patch, a test and its expected output: {_FORM}"
        raise PatchError(f"The answer needs {needed}.")
    text = edits if isinstance(edits, str) else json.dumps(edits)
    patch = kept if kept and not edits else answers.read_patch(Answer(text), [], source)
    return Proposal("model", patch, patch.apply(source), _test(test), str(expected))


def _object(answer: Answer) -> dict[str, object]:
    """The first JSON object of several fields, wherever it stands in the text."""
    decoder = json.JSONDecoder(strict=False)
    for brace in list(re.finditer(r'\{\s*"', answer.text))[:20]:
        with contextlib.suppress(ValueError, RecursionError):
            if "replace" not in (data := decoder.raw_decode(answer.text, brace.start())[0]):
                return dict(data)
    problem = "was cut off before its JSON ended" if answer.is_cut_off else "was not a JSON object"
    raise PatchError(f"The answer {problem}. Answer briefly, with only {_FORM}.")


def _test(text: str) -> str:
    code = textwrap.dedent(_FENCE.sub(r"\1", text)).strip() + "\n"
    try:
        compiled(code)
    except ParseError as error:
        raise PatchError(f"The test must be Python code. {error}") from error
    if not ast.parse(code).body:
        raise PatchError("The test is empty. Call the function with the input that goes wrong, and print the result.")
    return code
