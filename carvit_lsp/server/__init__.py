"""The language server. Only this package knows pygls and lsprotocol.

All state belongs to the event loop's thread. Ruff, the guards and the model run in worker threads, on snapshots;
for a save, they run in a process of their own.
"""

import argparse
import signal
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    """Serves one editor on standard input and output, then exits."""
    parser = argparse.ArgumentParser(prog="carvit-lsp", description="The Carvit language server.")
    parser.add_argument("--stdio", action="store_true", help="accepted for editors that add it; always on")
    parser.parse_known_args(arguments)

    from .routes import create_server

    # KeyboardInterrupt would wait for the thread that is blocked on standard input.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    server = create_server()
    channel, sys.stdout = sys.stdout.buffer, sys.stderr  # A stray print must not corrupt the protocol.
    try:
        server.start_io(stdout=channel)
    finally:
        server.save_process.end()
        server.scratch.remove()
    sys.exit(0 if server.was_shut_down else 1)
