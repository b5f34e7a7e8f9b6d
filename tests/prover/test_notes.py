"""What a refusal says, and what the prover will not try."""

import pytest
from alone import judged

from scripts.speed.proofs import long_function, many_ifs

LOAD = "def read(load):\n    try:\n        return load()\n    except KeyError:\n        return None\n"


@pytest.mark.parametrize(
    ("old", "new", "verdict", "note"),
    [
        (
            LOAD,
            "def read(load):\n    return load()\n",
            "rejected",
            "If `load()` on line 3 raises KeyError, the old code returns None and the new code raises.",
        ),
        (
            "def f(job, log):\n    job.start()\n    log.info(1)\n",
            "def f(job, log):\n    log.info(1)\n    job.start()\n",
            "review",
            "The versions may differ. The old code goes on to call `job.start()` on line 2, where the new code goes on "
            "to call `log.info(...)`.",
        ),
        (
            "def f(send, size):\n    if size is None:\n        send(1)\n",
            "def f(send, size):\n    if size is None:\n        send(True)\n",
            "rejected",
            "If `size is None` on line 2 is true, the old code calls `send(...)` on line 3 with `1` where the new code "
            "has `True`.",
        ),
        (
            "def f(a):\n    return a\n",
            "def f(*, a):\n    return a\n",
            "review",
            "`def f(a):` on line 1 becomes `def f(*, a):`. Callers may rely on its name and parameters.",
        ),
    ],
)
def test_the_note_tells_the_path(old, new, verdict, note):
    found = judged(old, new)
    assert (found.verdict, found.guard, found.note) == (verdict, "prover", note)


def test_lines_are_those_of_the_old_text():
    note = judged(LOAD, "SPARE = 1\n\n\ndef read(load):\n    return load() or SPARE\n").note
    assert "`load()` on line 3" in note


@pytest.mark.parametrize("text", [long_function, many_ifs])
def test_large_functions_fit_the_budget(text):
    assert judged(text("first"), text("second")).accepted


def test_past_the_budget_nothing_is_accepted():
    """Each flag stands for a place of the other version, so no two paths can be merged."""

    def flags(is_denied):
        tests = "".join(f"    f{n} = {'not ' * is_denied}bool(read({n}))\n" for n in range(30))
        uses = "".join(f"    if {'not ' * is_denied}f{n}:\n        read()\n" for n in range(30))
        return f"def f(read):\n{tests}{uses}"

    verdict = judged(flags(False), flags(True) + "    read(0)\n")
    assert verdict.verdict == "review"
