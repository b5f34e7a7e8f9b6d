"""What the index keeps must never outlive the text that it is about."""

import gc
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from multiprocessing import get_context

import pytest

from carvit_lsp.analysis.module import Module, ParseError
from carvit_lsp.analysis.parsed import parsed
from carvit_lsp.core.source import Source
from carvit_lsp.project import Index
from carvit_lsp.project.summary import Summary, summarise
from carvit_lsp.system.cache import Cache


def imported(index, path):
    _ = index.layout
    return [record.dotted for record in index.summary(path).imports]


def test_a_summary_follows_its_text_and_outlives_its_tree(project):
    root = project({"a.py": "import os\n"})
    index, path = Index(root), root / "a.py"
    assert imported(index, path) == ["os"]
    for name in ("re", "os", "sys"):
        text = f"import {name}\n"
        index.put(path, text, summarise(path, parsed(Source(text)).source.text, index.cache))
        for number in range(20):
            parsed(Source(f"x = {number}\n"))
        gc.collect()
        assert (imported(index, path), index.mentioning(name)) == ([name], [path])
    index.refresh()
    assert (imported(index, path), index.mentioning("sys")) == (["os"], [])


def test_summarising_leaves_a_tree_in_use_whole():
    module = parsed(Source("import os\n"))
    assert [record.dotted for record in Summary("import os\n").prepared(Cache(is_on=False)).imports] == ["os"]
    assert list(module.scopes.module.bindings) == ["os"]


def test_other_processes_may_do_the_summarising(project, monkeypatch):
    root = project({"a.py": "import os\n", "broken.py": "def (\n"})
    index = Index(root)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        index.summarise_all(lambda work, files, cache: pool.map(work, files, repeat(cache)))
    monkeypatch.delattr(Module, "__init__")
    monkeypatch.delattr("carvit_lsp.project.summary.consulted")
    assert imported(index, root / "a.py") == ["os"]
    assert not index.summary(root / "broken.py").is_readable


def test_a_parse_that_fails_leaves_the_collector_on():
    with pytest.raises(ParseError):
        Module(Source("def (\n"))
    assert gc.isenabled()


def test_a_refresh_sees_words_and_files_come_and_go(project):
    root = project({"a.py": "first = 1\n", "b.py": ""})
    index, a, b = Index(root), root / "a.py", root / "b.py"
    assert (index.mentioning("first"), index.defining("second"), bool(index.layout.files)) == ([a], [], True)
    project({"a.py": "def second(): ...\n"})
    index.refresh({b: "first = 1\n"})
    assert (index.mentioning("first"), index.defining("second")) == ([b], [a])
    a.rename(root / "c.py")
    index.refresh()
    assert (index.mentioning("first"), index.defining("second")) == ([], [root / "c.py"])
