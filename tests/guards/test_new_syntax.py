"""Syntax that is newer than 3.11 is fixed around, or held with a note. CI runs this on the newest Python too."""

import subprocess
import sys

import pytest

import carvit_lsp

CASES = [
    ((3, 12), "def first[T](items: list[T]) -> T:\n    unused = 1\n    return items[0]\n\n\nprint(first([1]))\n"),
    (
        (3, 12),
        "class Box[T]:\n def get(self, x: T):\n  if x:\n   return 1\n  else:\n   return 2\n",
    ),
    ((3, 12), "import os\nfrom decimal import Decimal\n\ntype Money = Decimal\nprint(Money.__value__)\n"),
    (
        (3, 12),
        "import os\nfrom io import BytesIO\ndef f[T: BytesIO](): pass\nprint(f.__type_params__[0].__bound__)\n",
    ),
    ((3, 12), 'import os\n\nrow = {"a": 1}\nprint(f"{row["a"]}", f"plain", "%s" % f"{row["a"]}")\n'),
    (
        (3, 12),
        'def f(row):\n if row:\n  return f"{row["a"]:{"<"}3}#"\n else:\n  return 0\nprint(f({"a": 1}))\n',
    ),
    ((3, 14), 'import os\nimport re\n\nprint(t"{re.escape("a.")!r:>4}".interpolations)\n'),
    (
        (3, 14),
        'def f(x):\n    if x:\n        return t"{x}"\n    else:\n        return t"{ x }"\n\n\nprint(f(0), f(1))\n',
    ),
    ((3, 14), "import os\n\ntry:\n    int('a')\nexcept KeyError, ValueError:\n    print(1)\n"),
    ((3, 15), "lazy import os\nlazy import json\n\nprint(json.dumps([*x for x in [[1], [2]]]))\n"),
]


def printed(root):
    return subprocess.run([sys.executable, "a.py"], cwd=root, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(("version", "text"), CASES)
def test_it_is_fixed_or_held_with_a_reason(project, version, text):
    settings = f'[tool.ruff]\ntarget-version = "py{version[0]}{version[1]}"\n'
    root = project({"pyproject.toml": settings, "a.py": text})
    before = printed(root) if sys.version_info >= version else None
    (file,) = carvit_lsp.fix(root, select="F401,F541,F841,RET505,UP031", proposer="rules").files
    if before is None:
        assert "Install Carvit under the project's Python" in file.error and (root / "a.py").read_text() == text
    else:
        assert file.error is None and printed(root) == before
        assert file.fixed or all("beyond the prover" in result.note for result in file.kept)
        assert all(result.guard != "guard-failure" for result in file.kept)


@pytest.mark.skipif(sys.version_info < (3, 14), reason="Needs template strings.")
@pytest.mark.parametrize("after", ['t"{ x }"', 'f"{x}"', 't"{x!s}"', 't"{(x)}"'])
def test_a_template_string_keeps_its_spelling(project, after):
    root = project(
        {"pyproject.toml": '[tool.ruff]\ntarget-version = "py314"\n', "a.py": 'def f(x):\n    return t"{x}"\n'}
    )
    assert not carvit_lsp.guard(root / "a.py", after=f"def f(x):\n    return {after}\n", refactor=True).accepted
