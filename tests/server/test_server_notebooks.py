import threading

import pytest
from lsp_client import AI, FIX_ALL, GUARDED, PATIENCE
from scripted_model import ScriptedModel

pytest_plugins = ["lsp_client"]

MARKUP, CODE = 1, 2
CELLS = ["%matplotlib inline\nimport os\nimport re", "!ls\nprint(re.escape('a'))"]


class Notebook:
    """Speaks as VS Code does: a cell's changes are ranges."""

    def __init__(self, client, uri, texts):
        self.client, self.uri, self.cells, self._made = client, uri, [], 0
        cells, items = self._new(texts)
        self.cells = [item["uri"] for item in items]
        document = {"uri": uri, "notebookType": "jupyter-notebook", "version": 1, "cells": cells}
        client.notify("notebookDocument/didOpen", {"notebookDocument": document, "cellTextDocuments": items})

    @property
    def texts(self):
        return [self.client.texts[uri] for uri in self.cells]

    def change(self, uri, text):
        lines = self.client.texts[uri].split("\n")
        end = {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}
        start = {"line": 0, "character": 0}
        changes = [
            {"range": {"start": start, "end": end}, "text": text[1:]},
            {"range": {"start": start, "end": start}, "text": text[:1]},
        ]
        self.client.texts[uri] = text
        self.client.versions[uri] += 1
        self.send(textContent=[{"document": {"uri": uri, "version": self.client.versions[uri]}, "changes": changes}])

    def splice(self, start, count, texts=()):
        cells, items = self._new(texts)
        closed = [{"uri": uri} for uri in self.cells[start : start + count]]
        self.cells[start : start + count] = [item["uri"] for item in items]
        array = {"start": start, "deleteCount": count, "cells": cells}
        self.send(structure={"array": array, "didOpen": items, "didClose": closed})

    def send(self, **cells):
        params = {"notebookDocument": {"uri": self.uri, "version": 2}, "change": {"cells": cells}}
        self.client.notify("notebookDocument/didChange", params)

    def close(self):
        params = {"notebookDocument": {"uri": self.uri}, "cellTextDocuments": [{"uri": uri} for uri in self.cells]}
        self.client.notify("notebookDocument/didClose", params)

    def _new(self, texts):
        items = []
        for text in texts:
            self._made += 1
            uri = f"vscode-notebook-cell:{self.uri.partition(':')[2]}#W{self._made}"
            self.client.texts[uri], self.client.versions[uri] = text, 1
            items.append({"uri": uri, "languageId": "python", "version": 1, "text": text})
        return [{"kind": CODE, "document": item["uri"]} for item in items], items


@pytest.fixture
def notebook(editor, monkeypatch):
    opened = []

    def open_with(texts, uri=None):
        opened.append(Notebook(editor, uri or (editor.root / "a.ipynb").as_uri(), texts))
        monkeypatch.setattr(editor, "change", opened[-1].change)
        return opened[-1]

    yield open_with
    for book in opened:
        book.close()
    editor.texts.clear()


@pytest.mark.parametrize("uri", [None, "untitled:Untitled-1.ipynb"])
def test_an_import_that_a_later_cell_uses_stays(editor, notebook, uri):
    book = notebook(CELLS, uri)
    first, second = book.cells
    (found,) = editor.diagnostics(first)
    assert (editor.underlined(first, found), editor.codes(second)) == ("os", [])
    assert list(editor.actions(second, 1, only=["quickfix"])) == []
    outcome = editor.run(first, GUARDED, 1, 8)
    assert (outcome["state"], outcome["uri"]) == ("applied", book.uri)
    assert book.texts == ["%matplotlib inline\nimport re", CELLS[1]]
    assert outcome["verdict"]["after"] == "\n# %%\n".join(book.texts) + "\n"


def test_fix_all_is_one_edit_across_cells(editor, notebook):
    book = notebook(["import os\nimport re", "%time print(re)\ndef f():\n    print('😀'); a = os\n    b = 1"])
    assert editor.run(book.cells[1], FIX_ALL)["state"] == "applied"
    (params,) = editor.sent("workspace/applyEdit")
    assert [change["textDocument"]["uri"] for change in params["edit"]["documentChanges"]] == book.cells
    assert book.texts == ["import re", "%time print(re)\ndef f():\n    print('😀')"]


def test_cells_come_change_and_go(editor, notebook):
    book = notebook(["import os"])
    (first,) = book.cells
    assert editor.codes(first) == ["F401"]
    book.splice(1, 0, ["print('😀', os)"])
    editor.await_codes(first, [])
    second = book.cells[1]
    book.change(second, "print('😀', sep)")
    assert [editor.underlined(second, item) for item in editor.diagnostics(second)] == ["sep"]
    book.send(data=[{"kind": MARKUP, "document": second}])
    editor.await_codes(second, [])
    book.splice(0, 1)
    editor.await_codes(first, [])
    assert editor.messages == []


def test_a_note_is_in_its_cell_and_counts_lines_there(editor, notebook):
    book = notebook(["import re", "def f(text):\n    parsed = re.compile(text)\n    return 1"])
    with ScriptedModel([[{"line": 4, "replace": ""}]]) as model:
        editor.configure(model={"url": model.url}, maxAttempts=1)
        outcome = editor.run(book.cells[1], AI, 1, 5)
    assert (outcome["state"], outcome["message"].endswith("line 2 of cell 2.")) == ("rejected", True)
    (note,) = editor.notes(book.cells[1])
    assert (editor.underlined(book.cells[1], note), "Line 2 of cell 2" in note["message"]) == ("parsed", True)


@pytest.mark.parametrize(("typed", "first_cell"), [("print(os)", "import os"), ("print(2)", "")])
def test_after_typing_in_another_cell_a_fix_is_judged_again(editor, notebook, typed, first_cell):
    book, has_typed = notebook(["import os", "print(1)"]), threading.Event()
    with ScriptedModel([lambda _: has_typed.wait(PATIENCE) and [{"line": 1, "replace": ""}]]) as model:
        editor.configure(model={"url": model.url})
        editor.start(editor.actions(book.cells[0], 0, 8)[AI])
        editor.expect("carvit/status", lambda status: status["attempt"], since=0)
        book.change(book.cells[1], typed)
        editor.actions(book.cells[1])
        has_typed.set()
        editor.outcome()
    assert book.texts == [first_cell, typed]


def test_saving(editor, notebook):
    editor.configure(onSave={"fix": True, "removeUnused": True, "timeout": PATIENCE})
    book = notebook(CELLS)
    assert [editor.format(uri) for uri in book.cells] == [CELLS[0], '!ls\nprint(re.escape("a"))']
    assert editor.actions(book.cells[1], only=["source.fixAll.carvit"]) == {}
    editor.apply_edit(editor.actions(book.cells[0], only=["notebook.source.fixAll"])[FIX_ALL])
    assert book.texts[0] == "%matplotlib inline\nimport re"


def test_a_cell_that_holds_a_marker_is_named_and_left_alone(editor, notebook):
    book = notebook(["import os  # <end of cell> x"])
    assert (editor.codes(book.cells[0]), editor.format(book.cells[0])) == ([], "import os  # <end of cell> x")
    assert "markers" in editor.messages[0]
