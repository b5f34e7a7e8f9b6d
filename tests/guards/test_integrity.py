import sysconfig
from pathlib import Path

import pytest

from carvit_lsp.guards.integrity import judge_integrity
from carvit_lsp.project import Index
from carvit_lsp.project.neighbours import ProjectNeighbours

TWO = "def a():\n    print(1)\n\n\ndef b():\n    print(2)\n"
ONE = "def a():\n    print(1)\n"
GLUED = "def a():\n    print(1)\n    print(2)\n"
GETTER = "class C:\n    @property\n    def x(self):\n        return self.v\n"
SETTER = "\n    @x.setter\n    def x(self, v):\n        self.v = 1\n"
OVERLOAD = "@overload\ndef f(x: {0}) -> {0}: ...\n"
OVERLOADS = "from typing import overload\n" + OVERLOAD.format("int") + OVERLOAD.format("str") + "def f(x): return x\n"
CLASS = 'class C:\n    """Doc."""\n\n    def m(self):\n        return 1\n\n    def n(self):\n        return 2\n'
NO_N = CLASS.replace("\n    def n(self):\n        return 2\n", "")
DOCUMENTED = 'def f():\n    """Doc."""\n    return 1\n'
BROKEN = "import os\n\n\ndef a(:\n    return os.sep + mystery\n\n\ndef b()\n    '''Doc.'''\n    return 2\n"
MENDED = BROKEN.replace("a(:", "a():").replace("b()\n", "b():\n")
TYPED = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import os\n"


def case(before, after, removes=(), path="m.py", **others):
    return before, after, removes, path, {name.replace("__", "/", 1) + ".py": text for name, text in others.items()}


ACCEPTED = {
    "new file": case(None, TWO),
    "changed body": case(TWO, TWO.replace("print(2)", "return 3")),
    "reordered": case(TWO, "def b():\n    print(2)\n\n\n" + ONE),
    "reworded docstring": case(DOCUMENTED, DOCUMENTED.replace("Doc.", "Better.")),
    "changed shebang": case("#!/usr/bin/python\n", "#!/usr/bin/env python3\n"),
    "made async": case(ONE, "async " + ONE),
    "put under a condition": case(ONE, "if 1:\n    def a():\n        print(1)\n"),
    "declared": case(TWO, ONE, ["b"]),
    "declared rename": case(TWO, TWO.replace("def b", "def c"), ["b"]),
    "declared class": case(CLASS, "", ["C"]),
    "declared method": case(CLASS, NO_N, ["C.n"]),
    "method by its own name": case(CLASS, NO_N, ["n"]),
    "declared docstring": case(DOCUMENTED, "def f():\n    return 1\n", ["f.__doc__"]),
    "declared shebang and module docstring": case('#!/bin/python\n"""Doc."""\n', "", ["#!", "__doc__"]),
    "declared setter": case(GETTER + SETTER, GETTER, ["C.x"]),
    "declared first twin": case(ONE + "def a():\n    print(2)\n", "def a():\n    print(2)\n", ["a"]),
    "inlined": case(TWO.replace("print(1)", "print(1)\n    b()"), GLUED, ["b"]),
    "unwrapped": case(ONE + "a()\n", "print(1)\n", ["a"]),
    "extracted": case(
        "def f():\n    print(1)\n    return 2\n", "def f():\n    print(1)\n    g()\ndef g():\n    return 2\n"
    ),
    "both renamed": case(TWO, TWO.replace("a()", "y()").replace("b()", "z()"), ["a", "b"]),
    "new function with the old ending": case(ONE, "def a():\n    print(3)\ndef z():\n    print(0)\n    print(1)\n"),
    "test split in two": case(GLUED, TWO),
    "moved and imported back": case(CLASS, "from new import C\n", new=CLASS, main="from m import C\n"),
    "moved and starred back": case(CLASS, "from new import *\n", new=CLASS, main="from m import C\n"),
    "moved and aliased back": case(CLASS, "import new\nC = new.C\n", new=CLASS),
    "renamed with an alias": case(ONE, ONE.replace("def a", "def z") + "a = z\n", main="from m import a\n"),
    "partly mended": case(BROKEN, BROKEN.replace("a(:", "a():")),
    "mended": case(BROKEN, MENDED),
    "parsed but did not compile": case("return 1\nx = 1\n", "return 1\nx = 2\n"),
    "was undefined already": case("print(x)\n", "print(x)\nprint(x, 2)\n"),
    "later global": case(None, "def f():\n    return X\nX = 1\n"),
    "bound on an earlier pass": case(None, "for i in (0, 1):\n    if i:\n        print(x)\n    x = 1\n"),
    "lambda": case(None, "f = lambda x: x\n@(lambda y: y)\ndef g(): ...\n"),
    "literal": case(None, "from typing import Literal\ndef f(up: Literal['up']): ...\n"),
    "UTF-8 coding line": case("# coding: utf-8\n", ""),
    "walrus": case(None, "print(y if (y := 1) else 0, [z for z in (1,)])\n"),
    "class reads the global": case(None, "x = 1\nclass C:\n    x = x\n"),
    "probe for a name": case(None, "try:\n    unicode\nexcept NameError:\n    unicode = str\n"),
    "outside star": case(None, "from os.path import *\nprint(join)\n"),
    "typing only": case(None, TYPED + "from typing import Literal\ndef f(x: 'os.PathLike', y: Literal['up']): ...\n"),
    "stub": case(None, "x: int\nclass A(B): ...\nclass B: ...\ny = x\n", path="m.pyi"),
    "submodule in __all__": case(None, "__all__ = ['sub']\n", path="p/__init__.py", p__sub=""),
    "name nobody imports": case("X = 1\nY = 2\n", "Y = 2\n", main="from m import Y\n", other="X = 2\n"),
    "file name in a string": case("import json\n", "", main="import m\nopen('m.json')\n"),
    "own doctest": case('def f():\n    """\n    >>> from m import f\n    """\n', "", ["f"]),
    "submodule stays importable": case("from . import s\n", "", path="p/__init__.py", p__s="", x="from p import s\n"),
    "unused file deleted": case(TWO, None, ["*"]),
}

REFUSED = {
    "syntax": (case(TWO, TWO + "def c(:\n"), "compiles", "Line 7"),
    "new file that only parses": (case(None, "return 1\n"), "compiles", "outside function"),
    "null byte": (case("", "x = 1\0\n"), "compiles", "null"),
    "function": (case(TWO, ONE), "definitions", "`b` (line 5)"),
    "another was declared": (case(TWO, ONE, ["a"]), "definitions", "declare ['b']"),
    "method": (case(CLASS, NO_N), "definitions", "`C.n`"),
    "method of a declared class that stays": (case(CLASS, NO_N, ["C"]), "definitions", "`C.n`"),
    "dedented method": (case(CLASS, NO_N + "def n(self):\n    return 2\n"), "definitions", "`C.n`"),
    "nested": (case("def f():\n    def g(): ...\n", "def f(): ...\n"), "definitions", "`f.g`"),
    "setter": (case(GETTER + SETTER, GETTER), "definitions", "the setter of `C.x`"),
    "setter for deleter": (
        case(GETTER + SETTER, GETTER + SETTER.replace("setter", "deleter")),
        "definitions",
        "setter",
    ),
    "overload": (case(OVERLOADS, OVERLOADS.replace(OVERLOAD.format("int"), "")), "definitions", "`f` (line 3)"),
    "commented out": (case(ONE, "# def a():\n#     print(1)\n"), "definitions", "`a`"),
    "replaced by a value": (case(ONE, "a = None\n"), "definitions", "`a`"),
    "imported from nowhere": (case(ONE, "from new import a\n"), "definitions", "`a`"),
    "imported in a circle": (case(ONE, "from new import a\n", new="from m import a\n"), "definitions", "`a`"),
    "moved without a method": (case(CLASS, "from new import C\n", new=NO_N), "definitions", "`C.n`"),
    "docstring": (case(DOCUMENTED, "def f():\n    return 1\n", ["f"]), "definitions", "declare ['f.__doc__']"),
    "emptied docstring": (case(DOCUMENTED, DOCUMENTED.replace("Doc.", " ")), "definitions", "docstring of `f`"),
    "displaced docstring": (case('"""Doc."""\n', 'import os\n"""Doc."""\n'), "definitions", "module's docstring"),
    "shebang": (case("#!/bin/python\n", "import os\n#!/bin/python\n"), "file-header", "shebang"),
    "coding line": (case("# coding: latin-1\n", ""), "file-header", "declare ['coding']"),
    "deleted file": (case(TWO, None), "definitions", "`a`"),
    "glued": (case(TWO, GLUED), "glued-body", "`b` would be glued to `a`"),
    "glued though declared": (case(TWO, GLUED, ["*"]), "glued-body", "line 5"),
    "half glued": (case(TWO + "    print(3)\n", ONE + "    print(3)\n", ["b"]), "glued-body", "`b`"),
    "glued method": (case(CLASS, CLASS.replace("    def n(self):\n", ""), ["C.n"]), "glued-body", "to `C.m`"),
    "glued setter": (case(GETTER + SETTER, GETTER + "        self.v = 1\n", ["C.x"]), "glued-body", "`C.x`"),
    "glued class": (case(NO_N + "class D:\n    x = 1\n", NO_N + "    x = 1\n", ["D"]), "glued-body", "to `C`"),
    "glued to a block": (
        case("if 1:\n    pass\n" + ONE, "if 1:\n    pass\n    print(1)\n", ["a"]),
        "glued-body",
        "`a`",
    ),
    "glued decorator": (case("@print\n" + TWO, "@print\ndef b():\n    print(2)\n", ["a"]), "glued-body", "decorator"),
    "glued to a renamed neighbour": (case(TWO, GLUED.replace("a()", "z()"), ["*"]), "glued-body", "to `z`"),
    "left under a new function": (case(ONE, "def z():\n    return 0\n    print(1)\n", ["a"]), "glued-body", "to `z`"),
    "cut by a new function": (case(GLUED, ONE + "def z():\n    print(0)\n    print(2)\n"), "glued-body", "end of `a`"),
    "cut in two": (
        case(
            "def f():\n    print(1)\n    return 2\n", "def f():\n    print(1)\ndef g():\n    return 3\n    return 2\n"
        ),
        "glued-body",
        "end of `f`",
    ),
    "undefined": (case(ONE, ONE.replace("1", "os.sep")), "undefined-names", "Line 2 of the result uses `os`"),
    "undefined in a new file": (case(None, "print(x)\n"), "undefined-names", "`x`"),
    "declared but still called": (case(TWO + "b()\n", ONE + "b()\n", ["b"]), "undefined-names", "`b`"),
    "undefined in one more function": (
        case("def f(): x\ndef g(x): x\n", "def f(): x\ndef g(): x\n"),
        "undefined-names",
        "Line 2",
    ),
    "too early": (case("import os\nos.sep\n", "os.sep\nimport os\n"), "undefined-names", "before it has a value"),
    "unbound local": (case(None, "n = 0\ndef f():\n    n += 1\n"), "undefined-names", "`n`"),
    "deleted": (case(None, "x = 1\ndel x\nprint(x)\n"), "undefined-names", "after it is deleted"),
    "for type checkers": (case("import os\nos.sep\n", TYPED + "os.sep\n"), "undefined-names", "TYPE_CHECKING"),
    "quoted annotation": (case("import os\nx: 'os.PathLike'\n", "x: 'os.PathLike'\n"), "undefined-names", "`os`"),
    "__all__": (case("__all__ = ['a']\n" + ONE, "__all__ = ['a']\n", ["a"]), "undefined-names", "`__all__`"),
    "beside a project star": (case(None, "from new import *\nprint(a, c)\n", new=ONE), "undefined-names", "`c`"),
    "beside an outside star": (case("from os import *\nX = 1\nX\n", "from os import *\nX\n"), "undefined-names", "`X`"),
    "star dropped": (case("from os import *\nsep\n", "sep\n"), "undefined-names", "`sep`"),
    "imported": (case(TWO, ONE, ["b"], main="from m import b\n"), "other-files", "`main.py:1` imports it"),
    "attribute": (case("X = 1\n", "", main="import m\nprint(m.X)\n"), "other-files", "`main.py:2`"),
    "re-export": (case("from os import sep\n", "", main="from m import sep\n"), "other-files", "`sep`"),
    "starred re-export": (case("from new import *\n", "", new=ONE, main="from m import a\n"), "other-files", "`a`"),
    "by string": (case(ONE, "", ["a"], main="print('m.a')\n"), "other-files", "by string"),
    "hidden from a star": (case(TWO, TWO + "__all__ = ['a']\n", main="from m import *\nb()\n"), "other-files", "`b`"),
    "moved under main": (
        case("X = 1\n", "if __name__ == '__main__':\n    X = 1\n", main="from m import X\n"),
        "other-files",
        "`X`",
    ),
    "broken importer": (case("X = 1\n", "", main="from m import X\ndef (\n"), "other-files", "`main.py`"),
    "deleted module": (case("", None, ["*"], main="import m\n"), "other-files", "`m.py` would be gone"),
    "broken, and loses a function": (case(BROKEN, MENDED[: MENDED.index("def b")]), "definitions", "`b`"),
    "broken, and loses an import": (case(BROKEN, MENDED.replace("import os\n", "")), "undefined-names", "`os`"),
    "broken, and loses a name": (case("X = 1\n(\n", "(\n", main="from m import X\n"), "other-files", "`X`"),
}


@pytest.fixture
def judge(project):
    def judged(before, after, removes, path, others):
        root = project(others | ({} if None in (before, after) else {path: before}))
        facts = ProjectNeighbours(Index(root), root / path, before)
        return judge_integrity(before, after, removes, facts, lambda names: f"declare {names}")

    return judged


@pytest.mark.parametrize("name", ACCEPTED)
def test_ordinary_work_passes(judge, name):
    verdict = judge(*ACCEPTED[name])
    assert verdict.accepted, verdict.note


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", REFUSED)
def test_damage_is_refused(judge, name, newline):
    (before, after, *rest), guard, words = REFUSED[name]
    verdict = judge(*(text and text.replace("\n", newline) for text in (before, after)), *rest)
    assert (verdict.verdict, verdict.guard) == ("rejected", guard), verdict.note
    assert words in verdict.note


def test_a_failing_guard_never_accepts():
    assert judge_integrity("X = 1\n", "", (), facts=None).verdict == "review"


@pytest.mark.parametrize("name", ["argparse", "dataclasses", "shutil", "tarfile"])
def test_real_modules_pass_as_new_files(judge, name):
    verdict = judge(*case(None, Path(sysconfig.get_path("stdlib"), f"{name}.py").read_text()))
    assert verdict.accepted, verdict.note
