"""Reads the editor's messages. One that is malformed is answered or named, and the next one is read as usual."""

import asyncio
import json
import re
from collections.abc import Callable, Iterator
from threading import Semaphore, Thread
from typing import BinaryIO

from lsprotocol.types import ErrorCodes
from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter

from ..errors import excerpt
from .state import Server

MAX_MESSAGE_BYTES = 256_000_000

# What is left of a broken message has no line end, so the next header may be anywhere in the line.
_LENGTH = re.compile(rb"content-length:[ \t]*(\d{1,20})\s*$", re.IGNORECASE)


async def serve(server: Server, source: BinaryIO, sink: BinaryIO) -> None:
    """Returns when the editor closes its end."""
    loop, closed, turn = asyncio.get_running_loop(), asyncio.Event(), Semaphore()
    writer = StdoutWriter(sink)
    server.protocol.set_writer(writer)

    def handle(body: bytes | str) -> None:
        try:
            _handle(server, body, writer.write)
        finally:
            turn.release()

    def read() -> None:
        try:
            for body in _bodies(source):
                turn.acquire()
                loop.call_soon_threadsafe(handle, body)
        finally:
            if not loop.is_closed():
                loop.call_soon_threadsafe(closed.set)

    Thread(target=read, daemon=True).start()
    await closed.wait()


def _bodies(source: BinaryIO) -> Iterator[bytes | str]:
    """Each message, or what is wrong with its header."""
    length, has_begun = None, False
    while line := source.readline(MAX_MESSAGE_BYTES):
        if found := _LENGTH.search(line[-64:]):
            if line[: -len(found[0])].strip():
                yield "Some text is outside any message. Check the `Content-Length` header."
            length = int(found[1])
        elif line.strip():
            has_begun = True
        else:
            if length is not None and length <= MAX_MESSAGE_BYTES:
                if len(body := source.read(length)) == length:
                    yield body
            elif length or has_begun:
                yield f"It needs a `Content-Length` header, of at most {MAX_MESSAGE_BYTES // 1_000_000} MB."
            length, has_begun = None, False


def _handle(server: Server, body: bytes | str, write: Callable[[bytes], None]) -> None:
    def refuse(identifier: object, code: ErrorCodes, reason: str) -> None:
        """A request is told in its answer. Of anything else, only the user can be told."""
        if type(identifier) not in (int, str):
            server.editor.warn_once(f"A message from the editor was ignored. {reason}")
            return
        answer = json.dumps({"jsonrpc": "2.0", "id": identifier, "error": {"code": code, "message": reason}})
        write(f"Content-Length: {len(answer)}\r\n\r\n{answer}".encode())

    if isinstance(body, str):
        return refuse(None, ErrorCodes.ParseError, body)
    try:
        data = json.loads(body)
    except (ValueError, RecursionError):
        return refuse(None, ErrorCodes.ParseError, "It is not valid JSON.")
    if not isinstance(data, dict):
        return refuse(None, ErrorCodes.InvalidRequest, "It is not a JSON object.")
    method = data.get("method")
    asker = data.get("id") if "method" in data else None
    is_answer = "method" not in data and "id" in data
    if data.get("jsonrpc") != "2.0" or not (is_answer or isinstance(method, str)):
        return refuse(asker, ErrorCodes.InvalidRequest, 'It needs `"jsonrpc": "2.0"` and the name of a method.')
    if method and server.protocol.get_message_type(method) is None:
        data["params"] = None  # Nothing will read them, and pygls fails on some.
    try:
        server.protocol.handle_message(server.protocol.structure_message(data))
    except JsonRpcException:
        what = f"The parameters of `{excerpt(method)}` do" if method else "An answer does"
        refuse(asker, ErrorCodes.InvalidParams, f"{what} not have the form that the protocol gives.")
