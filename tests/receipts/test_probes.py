"""Probes can be planted anywhere, and change nothing."""

import ast
import contextlib
import random
import subprocess
import sys

import pytest

from carvit_lsp.analysis.module import Module
from carvit_lsp.core.source import Source
from carvit_lsp.receipts import points, probes
from carvit_lsp.receipts.changes import Touched

PROGRAM = '''"""Every kind of place."""
from __future__ import annotations
import asyncio, contextlib, dataclasses, functools
@dataclasses.dataclass
class Box:
    "Doc."
    size: int = 1; __hidden = 2
    @functools.lru_cache(maxsize=None or 1)
    def only_doc(*, __key=(1, 2), other=None): "Doc."
    def __repr__(self, /, wide=[]): return "é" + super().__repr__()[:4] + f"{self.size!r:>{2}}{wide}"
def walk(first, *rest, last=lambda x=1: x, **more) -> list[int]:
    global seen
    seen = got = yield first, *rest
    del got
    for a, *b in [(1, 2)]: yield (c := a) + last(), b[0:1], {**more, 1: -c}
    else: yield from(x for x in range(3) if x if not(x > 5))
async def wait():
    async with contextlib.nullcontext(1) as one, contextlib.nullcontext():
        return await asyncio.sleep(0, one)
try:
    try: assert 1 < 0 < 2, "no" "pe"
    finally: print(sum(x for x in [1]), {k: v for k, v in [(1, 2)]})
except (KeyError, AssertionError) as error:
    match [error.args, Box()]:
        case [(), _]: pass
        case [(text,), Box(size=1 | 2)] if text: print(text)
n = 0
while n < 2:
    if n == 0: n += 1
    elif n: \\
        n += 1
print(list(walk(1, 2)), Box(), Box.only_doc(), Box.only_doc.__doc__, __doc__, Box.__annotations__, asyncio.run(wait()))
'''


def output(text, folder):
    (folder / "program.py").write_text(text, encoding="utf-8")
    return subprocess.check_output([sys.executable, "-I", folder / "program.py"])


@pytest.mark.parametrize("share", [1, 0.5, 0.1])
def test_probes_change_nothing(tmp_path, share):
    module, chance, found = Module(Source(PROGRAM)), random.Random(1), []
    for node in ast.walk(module.tree):
        if module.parent(node) and node._fields and chance.random() < share:
            with contextlib.suppress(points.Unwatchable):
                found += points.of_change(module, Touched(whole=[node]), Touched(), is_old=False)
    wanted = [(number, point, None) for number, point in enumerate(dict.fromkeys(found))]
    for node in module.nodes(ast.Name):
        with contextlib.suppress(points.Unwatchable):
            typed = points.of_expression(module, node.id, [node.lineno]) if chance.random() < share else []
            wanted += [(len(wanted) + n, point, frozenset({"int"})) for n, point in enumerate(typed)]
    planted = probes.planted(module, wanted, tmp_path / "record")
    assert output(planted, tmp_path) == output(PROGRAM, tmp_path)
    assert 0 < len(probes.seen((tmp_path / "record").read_text())) < len(wanted)
