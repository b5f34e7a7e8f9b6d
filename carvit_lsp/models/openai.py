"""OpenAI's chat API, as llama-server, LM Studio, vLLM, OpenRouter and others offer it."""

import re
from typing import Any

from ..core.errors import ModelError
from ..core.settings import ModelSettings
from .client import Answer, ModelClient, Question, is_json
from .transport import Reply, Transport

_REFUSABLE = {
    "reasoning_effort": re.compile("reasoning|think", re.IGNORECASE),
    "temperature": re.compile("temperature"),
    "seed": re.compile("seed"),
    "max_tokens": re.compile("max_completion_tokens"),
}
"""Parameters that some servers need and others refuse, each with how a refusal reads."""

_NO_SUCH_MODEL = re.compile(
    r"model.*(not found|not exist)|(invalid|unknown|not a valid|no such) model", re.IGNORECASE | re.DOTALL
)
_ADD_MODEL = "Add it there (Ollama: `ollama pull`)"
_SMALLEST_CONTEXT = 128
"""A lower token count than this is a placeholder, not the size of a context."""


class OpenAIClient(ModelClient):
    _START = "Start the server"
    _NOT_THIS_API = "Check `model.url`, which usually ends in /v1"

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self._refused: set[str] = set()

    def body(self, question: Question) -> dict[str, object]:
        body: dict[str, object] = {
            "model": self.settings.name,
            "messages": list(question.messages),
            "stream": False,
            **{name: value for name, value in question.sampling.items() if name not in self._refused},
            # Ollama ignores the newer name, so that one is only for servers that insist on it.
            "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens": question.max_tokens,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": question.schema},
            },
        }
        if f".{self._address.host}".endswith(".openrouter.ai"):
            # Routes only to providers that honour every parameter, so `reasoning_effort` would rule most of them out.
            body["provider"] = {"require_parameters": True}
        elif "reasoning_effort" not in self._refused:
            body["reasoning_effort"] = "none"
        return body

    async def _chat(self, transport: Transport, question: Question) -> Answer:
        reply = await self._complete(transport, question)
        match reply.data:
            case {"choices": [{"finish_reason": "error" | "content_filter" as reason}, *_]} if reply.ok:
                raise ModelError(f"The server at {self.url} stopped the answer ({reason}). Try again or another model.")
            case {"choices": [{"message": {"content": str() | None as content} as message} as choice, *_]} if reply.ok:
                self._require_whole_prompt(question, reply)
                finished = choice.get("finish_reason", "stop") not in ("length", None)
                thought = message.get("reasoning") or message.get("reasoning_content") or ""
                if finished and not (content or "").strip() and isinstance(thought, str) and is_json(thought):
                    content = thought  # LM Studio holds a thinking model to the schema from its first thought on.
                usage = reply.data["usage"] if isinstance(reply.data.get("usage"), dict) else {}
                read, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
                is_hidden = not (finished or content)  # OpenAI does not show the thoughts that it counts.
                thought = bool(thought) or is_hidden
                return self._answer(content or "", finished=finished, thought=thought, read=read, written=written)
        if reply.status in (400, 404) and _NO_SUCH_MODEL.search((reply.error or "")[:500]):
            models = _models(await transport.request("/models", retry=False)) or []
            raise self._unknown_model([model["id"] for model in models], _ADD_MODEL)
        raise self._failure(reply)

    async def _complete(self, transport: Transport, question: Question) -> Reply:
        while True:
            body = self.body(question)
            reply = await transport.request("/chat/completions", body)
            complaint = reply.error if reply.error and reply.status in (400, 422) else ""
            refused = {name for name, pattern in _REFUSABLE.items() if name in body and pattern.search(complaint)}
            if not refused:
                return reply
            self._refused.update(refused)

    def _require_whole_prompt(self, question: Question, reply: Reply) -> None:
        """Ollama's /v1 cuts a long prompt without saying so. A count of fewer tokens than words gives it away."""
        words = sum(len(message["content"].split()) for message in question.messages)
        match reply.data:
            case {"usage": {"prompt_tokens": int(read)}} if words > read >= _SMALLEST_CONTEXT:
                raise self._too_long(f"the server read only {read} tokens of it")

    async def _installed(self, transport: Transport) -> list[str]:
        return [model["id"] for model in await self._listed(transport)]

    async def _check(self, transport: Transport) -> None:
        models = await self._listed(transport)
        names = [model["id"] for model in models]
        takes_any_name = len(models) == 1 and models[0].get("owned_by") == "llamacpp"
        if not takes_any_name and not {self.settings.name, f"{self.settings.name}:latest"} & set(names):
            raise self._unknown_model(names, _ADD_MODEL)

    async def _listed(self, transport: Transport) -> list[dict[str, Any]]:
        reply = await transport.request("/models", retry=False)
        if (models := _models(reply)) is None:
            raise self._failure(reply)
        return models


def _models(reply: Reply) -> list[dict[str, Any]] | None:
    match reply.data:
        case {"data": list() | None as models} if reply.ok:
            return [model for model in models or [] if isinstance(model, dict) and isinstance(model.get("id"), str)]
    return None
