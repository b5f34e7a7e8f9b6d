"""The language server. Only this package knows pygls and lsprotocol.

All state belongs to the event loop's thread. Ruff, the guards and the model run in worker threads, on snapshots;
for a save, they run in a process of their own.
"""

import argparse
import contextlib
import gc
import os
import signal
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    """Serves one editor on standard input and output, then exits."""
    parser = argparse.ArgumentParser(prog="carvit-lsp", description="The Carvit language server.")
    parser.add_argument("--stdio", action="store_true", help="accepted for editors that add it; always on")
    parser.parse_known_args(arguments)

    import asyncio
    import logging

    from .connection import serve
    from .routes import create_server

    # pygls keeps a copy of each cell, which nothing here reads, and logs an error for every key typed in one.
    logging.getLogger("pygls.workspace.text_document").disabled = True
    server = create_server()
    gc.freeze()  # The modules are most of what a full collection would scan, in the middle of someone's typing.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit())
    channel, sys.stdout = sys.stdout.buffer, sys.stderr  # A stray print must not corrupt the protocol.
    # Python would abort at exit if a thread were still waiting on `sys.stdin` itself.
    source = os.fdopen(sys.stdin.fileno(), "rb", closefd=False)
    try:
        with contextlib.suppress(SystemExit):
            asyncio.run(serve(server, source, channel))
    finally:
        server.save_process.end()
        server.scratch.remove()
    sys.exit(0 if server.was_shut_down else 1)
