"""The model clients, over real HTTP against a scripted server."""

import asyncio
import base64
import itertools
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from scripted_model import Reply, ScriptedModel, no_server

from carvit_lsp.core.errors import Cancelled, ModelError
from carvit_lsp.core.settings import ModelSettings
from carvit_lsp.models import Answer, Question, connect
from carvit_lsp.models.address import Address

SCHEMA = {"type": "object"}
QUESTION = Question([{"role": "user", "content": "Fix it."}], SCHEMA, 64)
KEY = "sk-very-secret-0123"
PATIENCE = 20
"""Seconds after which a test gives up on something that should happen at once."""

both = pytest.mark.parametrize("provider", ["ollama", "openai"])


def client(url, provider="ollama", **settings):
    return connect(ModelSettings(provider, url + "/v1" if provider == "openai" else url, **settings))


def failure(call, *arguments):
    with pytest.raises(ModelError) as caught:
        call(*arguments)
    message = str(caught.value)
    assert message.isprintable()
    assert len(message) < 500
    return message


def chat(answers, provider="ollama", **settings):
    with ScriptedModel(answers) as model:
        return client(model.url, provider, **settings).chat(QUESTION)


def chat_failure(answers, provider="ollama", **settings):
    return failure(lambda: chat(answers, provider, **settings))


def completion(content, finish_reason="stop", **more):
    return Reply({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}], **more})


def test_ollama_request_forbids_truncation_thinking_and_sampling():
    with ScriptedModel(["hello"]) as model:
        assert client(model.url + "/", context=2048).chat(QUESTION) == Answer("hello")
    assert model.requests == [
        {
            "model": "qwen2.5-coder:14b",
            "messages": QUESTION.messages,
            "format": SCHEMA,
            "stream": False,
            "think": False,
            "truncate": False,
            "shift": False,
            "options": {"temperature": 0, "repeat_penalty": 1, "num_predict": 64, "num_ctx": 2048},
        }
    ]


def test_openai_request_nests_the_schema_and_sends_the_key():
    with ScriptedModel(["hello"]) as model:
        assert client(model.url, "openai", api_key=KEY).chat(QUESTION) == Answer("hello")
    assert model.calls[0][2]["Authorization"] == f"Bearer {KEY}"
    assert model.requests == [
        {
            "model": "qwen2.5-coder:14b",
            "messages": QUESTION.messages,
            "stream": False,
            "temperature": 0,
            "max_tokens": 64,
            "reasoning_effort": "none",
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": SCHEMA},
            },
        }
    ]


def test_only_openrouter_is_told_to_require_parameters():
    assert client("https://openrouter.ai/api", "openai").body(QUESTION)["provider"] == {"require_parameters": True}
    assert "provider" not in client("https://notopenrouter.ai/openrouter.ai", "openai").body(QUESTION)


def test_refused_parameters_are_replaced_and_remembered():
    refusals = [
        Reply({"error": {"message": "Unrecognized request argument supplied: reasoning_effort"}}, 400),
        Reply({"error": {"message": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'."}}, 400),
    ]
    with ScriptedModel([*refusals, "hello"]) as model:
        openai = client(model.url, "openai")
        assert openai.chat(QUESTION) == openai.chat(QUESTION) == Answer("hello")
    assert len(model.requests) == 4
    assert model.requests[-1]["max_completion_tokens"] == 64
    assert not {"max_tokens", "reasoning_effort"} & model.requests[-1].keys()
    assert "reasoning_effort" in chat_failure(refusals[:1], "openai")


def test_default_address():
    assert connect(ModelSettings()).url == "http://127.0.0.1:11434"


@pytest.mark.parametrize("url", [None, "localhost:8080", "http://", "http://[bad", "http://127.0.0.1:99999"])
def test_a_missing_or_bad_address_fails_at_first_use(url):
    openai = connect(ModelSettings("openai", url))
    assert openai.url == ""
    assert "`model.url`" in failure(openai.chat, QUESTION)
    assert "`model.url`" in failure(openai.check)


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        ("ollama", Reply({"message": {"content": '{"ed'}, "done": True, "done_reason": "length"})),
        ("ollama", Reply({"message": {"content": '{"ed'}, "done": False})),
        ("openai", completion('{"ed', "length")),
        ("openai", completion('{"ed', None)),
    ],
)
def test_an_unfinished_answer_is_marked(provider, reply):
    assert chat([reply], provider) == Answer('{"ed', is_cut_off=True)


def test_null_content_is_an_empty_answer():
    assert chat([completion(None)], "openai") == Answer("")


@both
def test_inline_thinking_is_dropped(provider):
    assert chat(["<think>\nHm. {}\n</think>[1]"], provider) == Answer("[1]")


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        ("ollama", Reply({"message": {"content": "", "thinking": "Hm"}, "done": True, "done_reason": "length"})),
        ("openai", Reply({"choices": [{"message": {"content": None, "reasoning_content": "Hm"}}]})),
        ("openai", "<think>Hm, let me"),
    ],
)
def test_an_answer_that_is_all_thinking(provider, reply):
    assert "does not think" in chat_failure([reply], provider)


def like_gpt_oss_on_ollama(body):
    if body.get("think") is False:
        return ""
    has_room = body["options"]["num_predict"] > 300
    message = {"content": "[1]" * has_room, "thinking": "Hm"}
    return Reply({"message": message, "done": True, "done_reason": "stop" if has_room else "length"})


def thinking_for_300_tokens(field):
    def answer(body):
        has_room = body["max_tokens"] > 300
        message = {"content": "[1]" if has_room else None, field: "Hm"}
        return Reply({"choices": [{"message": message, "finish_reason": "stop" if has_room else "length"}]})

    return answer


def refusing(name):
    return lambda body: Reply({"error": {"message": f"Unsupported value: '{name}'"}}, 400) if name in body else "[1]"


@pytest.mark.parametrize(
    ("provider", "answer"),
    [
        ("ollama", like_gpt_oss_on_ollama),
        ("openai", thinking_for_300_tokens("reasoning")),
        ("openai", thinking_for_300_tokens("nothing_that_is_known")),
        ("openai", Reply({"choices": [{"message": {"content": "", "reasoning_content": "[1]"}}]})),
        ("openai", refusing("temperature")),
        ("openai", refusing("seed")),
    ],
)
def test_a_thinking_model_or_a_strict_server_answers_and_is_remembered(provider, answer):
    retry = Question(QUESTION.messages, SCHEMA, 64, retry=1)
    with ScriptedModel([answer]) as model:
        asked = client(model.url, provider)
        assert asked.chat(retry).text == "[1]"
        model.requests.clear()
        assert (asked.chat(retry).text, len(model.requests)) == ("[1]", 1)


@both
@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (Reply({"error": "out of memory"}), "out of memory"),
        (Reply({"error": {"code": 500, "message": "provider fell over"}}), "HTTP 500: provider fell over"),
        (Reply({"choices": [{"message": {"content": "[]"}, "error": {"message": "lost"}}]}), "lost"),
        (Reply({"error": "runner\nterminated\x1b[2J" + "!" * 999}, 500), "runner terminated\\x1b[2J"),
        (Reply({"error": {"message": "bad key"}}, 401), "`model.api-key`"),
        (Reply({"error": {"message": "no credit"}}, 402), "Add credit"),
        (Reply({"error": "the input length exceeds the context length"}, 400), "Raise `model.context`"),
        (Reply({"error": {"type": "exceed_context_size_error"}}, 400), "Raise `model.context`"),
        (Reply("<html>Welcome</html>"), "Check `model.url`"),
        (Reply("404 page not found", 404), "Check `model.url`"),
        (Reply({"message": 3, "choices": []}), "Check `model.url`"),
        (Reply(b"\xff\xfe\x00"), "Check `model.url`"),
        (Reply("[" * 100_000), "Check `model.url`"),
        (Reply(status=0), "broke off"),
        (Reply(b'{"mess', headers={"Content-Length": "99"}), "broke off"),
    ],
)
def test_each_failure_is_one_line_and_is_not_retried(provider, reply, expected):
    with ScriptedModel([reply]) as model:
        assert expected in failure(client(model.url, provider).chat, QUESTION)
    assert len(model.requests) == 1


def test_an_answer_that_the_server_stopped():
    assert "stopped the answer (error)" in chat_failure([completion("[]", "error")], "openai")


@both
def test_a_prompt_that_cannot_fit_is_not_sent(provider):
    question = Question([{"role": "user", "content": "word " * 5000}], SCHEMA, 64)
    with ScriptedModel(["hello"]) as model:
        assert "Raise `model.context`" in failure(client(model.url, provider).chat, question)
    assert not model.calls


def test_silent_truncation_shows_in_the_token_count():
    question = Question([{"role": "user", "content": "word " * 1000}], SCHEMA, 64)
    with ScriptedModel([completion("a", usage={"prompt_tokens": count}) for count in (512, 1010, 0)]) as model:
        openai = client(model.url, "openai")
        assert "read only 512 tokens" in failure(openai.chat, question)
        assert openai.chat(question) == openai.chat(question) == Answer("a")


@both
@pytest.mark.parametrize(
    "busy",
    [
        Reply({"error": "slow down"}, 429, {"Retry-After": "0"}),
        Reply({"error": "wait"}, 402, {"Retry-After": "0"}),
        Reply({"error": "wait"}, 429, {"Retry-After": "soon"}),
        Reply({"error": {"code": 429, "message": "rate limited"}}),
        Reply({"error": {"code": 503, "message": "Loading model"}}, 503),
    ],
)
def test_a_busy_server_is_asked_again(provider, busy):
    assert chat([busy, "hello"], provider) == Answer("hello")


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between retries, which take no time."""
    asked = []

    async def sleep(seconds):
        asked.append(seconds)

    monkeypatch.setattr("carvit_lsp.models.transport.sleep", sleep)
    return asked


def test_retry_after_is_obeyed(pauses):
    assert chat([Reply({}, 429, {"Retry-After": "7"}), "hello"]) == Answer("hello")
    assert pauses == [7]


def test_a_loading_server_is_awaited_but_a_busy_one_is_not(pauses):
    assert chat([Reply({"error": "Loading model"}, 503)] * 6 + ["hello"]) == Answer("hello")
    assert "is busy" in chat_failure([Reply({"error": "quota"}, 429)] * 6 + ["hello"])


@pytest.mark.parametrize("header", ["3600", formatdate(time.time() + 86400, usegmt=True)], ids=["seconds", "date"])
def test_a_retry_after_beyond_the_deadline_is_reported(header, pauses):
    assert "Try again in" in chat_failure([Reply({}, 429, {"Retry-After": header}), "hello"])
    assert not pauses


def test_loading_cannot_outlast_the_deadline():
    assert "`model.timeout`" in chat_failure([Reply({"error": "Loading model"}, 503)], timeout=0.6)


@both
def test_a_silent_server_times_out_and_is_hung_up_on(provider):
    with ScriptedModel(["hello"], delay=600) as model:
        assert "Raise `model.timeout`" in failure(client(model.url, provider, timeout=1).chat, QUESTION)
        assert not model.requests or model.disconnected.wait(PATIENCE)


def test_a_dripping_reply_cannot_outlast_the_deadline():
    drip = (time.sleep(0.02) or b" " for _ in itertools.count())
    assert "Timed out" in chat_failure([Reply(drip)], timeout=0.5)


def test_an_endless_reply_is_capped():
    assert "over 8 MB" in chat_failure([Reply(itertools.repeat(b" " * 65536))])


@both
def test_cancelling_closes_the_connection(provider):
    with ScriptedModel(["hello"], delay=600) as model:
        with pytest.raises(Cancelled):
            client(model.url, provider).chat(QUESTION, cancel=model.asked)
        assert model.disconnected.wait(PATIENCE)


def test_cancelling_ends_a_pause_between_retries():
    with ScriptedModel([Reply({}, 429, {"Retry-After": "100"}), "hello"]) as model:
        with pytest.raises(Cancelled):
            client(model.url).chat(QUESTION, cancel=model.asked)
        assert len(model.requests) == 1


def test_nothing_is_sent_once_cancelled():
    cancel = threading.Event()
    cancel.set()
    with ScriptedModel(["hello"]) as model, pytest.raises(Cancelled):
        client(model.url).chat(QUESTION, cancel)
    assert not model.calls


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_closes_the_connection():
    def press(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return "hello"

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with ScriptedModel([press], delay=600) as model:
            with pytest.raises(KeyboardInterrupt):
                client(model.url).chat(QUESTION)
            assert model.disconnected.wait(PATIENCE)
    finally:
        signal.signal(signal.SIGINT, previous)


def test_works_inside_a_running_event_loop():
    async def main():
        return chat(["hello"])

    assert asyncio.run(main()) == Answer("hello")


@pytest.mark.parametrize(("provider", "cure"), [("ollama", "`ollama serve`"), ("openai", "Start the server")])
def test_no_server(provider, cure):
    with no_server() as url:
        absent = client(url, provider)
        for message in failure(absent.chat, QUESTION), failure(absent.check), failure(absent.installed):
            assert url in message
            assert cure in message


def test_https_to_a_plain_server():
    with ScriptedModel(["hello"]) as model:
        assert "`model.url`" in failure(client(model.url.replace("http", "https"), timeout=5).check)


def test_an_unknown_model_names_the_installed_ones():
    with ScriptedModel(["hello"], models=["small:latest", "tiny:1b"]) as model:
        ollama = client(model.url)
        for message in failure(ollama.chat, QUESTION), failure(ollama.check):
            assert "`ollama pull qwen2.5-coder:14b`" in message
            assert "small:latest, tiny:1b" in message


def test_a_model_name_cannot_smuggle_a_command_into_the_cure():
    assert "`ollama pull NAME`" in chat_failure(["hello"], name="x; echo hi")


def test_an_unknown_model_on_an_openai_server():
    with ScriptedModel([Reply({"error": {"message": "model 'big' not found"}}, 404)], models=["small"]) as model:
        openai = client(model.url, "openai", name="big")
        for message in failure(openai.chat, QUESTION), failure(openai.check):
            assert "no model big" in message
            assert "small" in message


@both
def test_check_lists_models_and_loads_none(provider):
    with ScriptedModel(["hello"], models=["small:latest"]) as model:
        present = client(model.url, provider, name="small")
        present.check()
        assert present.installed() == ["small:latest"]
    assert not model.requests


def test_check_knows_that_llama_server_takes_any_name():
    with ScriptedModel([], models=Reply({"data": [{"id": "m.gguf", "owned_by": "llamacpp"}]})) as model:
        assert client(model.url, "openai").check() is None


@both
def test_check_notices_a_server_of_another_kind(provider):
    with ScriptedModel([], models=Reply("<html></html>")) as model:
        assert "Check `model.url`" in failure(client(model.url, provider).check)


@pytest.mark.parametrize("name", ["far", "FAR:latest", "library/far", "registry.ollama.ai/library/far:latest"])
def test_a_remote_model_gets_no_code(name):
    with ScriptedModel(["hello"], models=[{"name": "far:latest", "remote_host": "https://far.example"}]) as model:
        ollama = client(model.url, name=name)
        assert "runs on https://far.example" in failure(ollama.chat, QUESTION)
        assert "`model.allow-remote`" in failure(ollama.check)
        assert not model.requests
        assert client(model.url, name="far", allow_remote=True).chat(QUESTION) == Answer("hello")


@both
@pytest.mark.parametrize("name", ["big:cloud", "big:120b-cloud"])
def test_a_cloud_tag_gets_no_code_even_if_unlisted(provider, name):
    with ScriptedModel(["hello"]) as model:
        assert "`model.allow-remote`" in failure(client(model.url, provider, name=name).chat, QUESTION)
    assert not model.requests


@pytest.mark.parametrize("listing", [Reply("404 page not found", 404), Reply({"models": []}), Reply({"models": None})])
def test_a_missing_or_empty_listing_does_not_stop_the_chat(listing):
    with ScriptedModel(["hello"], models=listing) as model:
        assert client(model.url).chat(QUESTION) == Answer("hello")


def test_a_listing_that_fails_stops_the_chat():
    with ScriptedModel(["hello"], models=Reply({"error": "disk"}, 500)) as model:
        assert "disk" in failure(client(model.url).chat, QUESTION)
    assert not model.requests


@both
def test_loopback_bypasses_the_proxy(provider, monkeypatch):
    with ScriptedModel(["proxy"]) as proxy:
        for name in ("http_proxy", "all_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert chat(["hello"], provider) == Answer("hello")
    assert not proxy.calls


@pytest.mark.parametrize(
    ("host", "expected"),
    [("localhost", True), ("[::1]", True), ("127.8.0.1", True), ("0.0.0.0", True), ("localhost.example", False)],
)
def test_what_counts_as_loopback(host, expected):
    assert Address(f"http://{host}:1", None).is_loopback is expected


@both
def test_a_redirect_is_not_followed(provider):
    with ScriptedModel(["hello"]) as other:
        assert "redirects" in chat_failure([Reply("", 307, {"Location": other.url + "/api/chat"})], provider)
    assert not other.calls


@both
@pytest.mark.parametrize("status", [200, 401, 500])
@pytest.mark.parametrize("padding", [0, 185])
def test_an_echoed_key_is_hidden(provider, status, padding):
    message = chat_failure([Reply({"error": "!" * padding + f"bad{KEY}"}, status)], provider, api_key=KEY)
    assert "bad***" in message
    assert KEY[:6] not in message


def test_secrets_in_the_address_are_sent_but_never_shown():
    basic = base64.b64encode(b"alice:open@sesame").decode()
    with ScriptedModel([Reply({"error": f"alice open@sesame open%40sesame {basic} t0ken"}, 401)]) as model:
        ollama = client(model.url.replace("//", "//alice:open%40sesame@") + "?key=t0ken")
        assert "HTTP 401: *** *** *** *** ***)" in failure(ollama.chat, QUESTION)
        assert ollama.url == model.url
    _, path, headers = model.calls[-1]
    assert (path, headers["Authorization"]) == ("/api/chat?key=t0ken", f"Basic {basic}")


def test_a_key_that_cannot_be_a_header_is_not_quoted():
    assert KEY not in chat_failure(["hello"], api_key=KEY + "\n")


def counted(provider, read, written):
    if provider == "openai":
        return completion("a", usage={"prompt_tokens": read, "completion_tokens": written})
    return Reply({"message": {"content": "a"}, "prompt_eval_count": read, "eval_count": written})


@both
def test_tokens_are_counted(provider):
    assert chat([counted(provider, 700, 21)], provider).tokens == (700, 21)


@both
@pytest.mark.parametrize("count", [None, "21", -1, 2.5, True, 10**30])
def test_a_count_that_is_not_one_is_left_out(provider, count):
    assert chat([counted(provider, 700, count)], provider) == Answer("a")


@both
def test_one_client_serves_several_threads_at_once(provider):
    together = threading.Barrier(4, timeout=PATIENCE)

    def echo(request):
        together.wait()
        if "reasoning_effort" in request:
            return Reply({"error": {"message": "Unrecognized argument: reasoning_effort"}}, 400)
        return request["messages"][0]["content"]

    with ScriptedModel([echo]) as model, ThreadPoolExecutor(4) as pool:
        questions = [Question([{"role": "user", "content": word}], SCHEMA, 8) for word in "abcd"]
        assert [answer.text for answer in pool.map(client(model.url, provider).chat, questions)] == list("abcd")


DYING_SERVER = """
import socket, sys, time
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
connection, _ = listener.accept()
connection.recv(65536)
connection.sendall(b"HTTP/1.1 200 OK\\r\\n" + sys.argv[1].encode() + b'{"choices": [{"mess')
print("answering", flush=True)
time.sleep(600)
"""


@pytest.mark.parametrize("framing", ["Content-Length: 99\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\n63\r\n", "\r\n"])
def test_a_server_killed_in_mid_answer(framing):
    server = subprocess.Popen([sys.executable, "-c", DYING_SERVER, framing], stdout=subprocess.PIPE)
    with server, ThreadPoolExecutor(1) as pool:
        try:
            openai = client(f"http://127.0.0.1:{int(server.stdout.readline())}", "openai")
            message = pool.submit(failure, openai.chat, QUESTION)
            server.stdout.readline()
        finally:
            server.kill()
        assert "broke off its reply" in message.result()


def test_a_reply_that_only_its_connection_ends():
    assert "broke off its reply" in chat_failure([Reply(iter([b'{"message": {"con']))])
    assert chat([Reply(iter([b'{"message": {"con', b'tent": "a"}}']))]) == Answer("a")
