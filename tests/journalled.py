"""Fills the journal through its API, as a front door does."""

from carvit_lsp.batch.engine import fix_text
from carvit_lsp.core.finding import Finding
from carvit_lsp.core.result import Attempt, Result
from carvit_lsp.core.settings import Settings
from carvit_lsp.core.verdict import Verdict
from carvit_lsp.fixer.fixer import Fixer
from carvit_lsp.journal import Journal
from carvit_lsp.journal.store import readable

ACCEPTED = Verdict("accepted", None, "Deletes it.")


def result(path, before="import os\n", attempts=None, code="F401", status=None):
    attempts = tuple([Attempt("rules", ACCEPTED, after="")] if attempts is None else attempts)
    best = attempts[-1] if attempts else None
    status = status or (best.verdict.verdict if best else "unsupported")
    return Result(path, Finding(1, 7, 1, 9, code, "unused", "os"), before, status, "A note.", best, attempts)


def write(journal, path, data):
    """None deletes the file."""
    with journal.writing(path, path.read_bytes() if path.exists() else None, data):
        if data is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)


def fix(root, *names, **settings):
    """Fixes the files by the rules, in one run."""
    fixer = Fixer(root, Settings(**{"select": ("F",), **settings}))
    journal = Journal(root, fixer.settings, "fix")
    for path in (root / name for name in names):
        text, results = fix_text(fixer, fixer.check(path, path.read_bytes().decode()))
        write(journal, path, text.encode())
        fixer.index.put(path, text)
        journal.record(results)
    assert journal.fault is None


def count(table):
    with readable() as store:
        return store.value(f"SELECT count(*) FROM {table}")
