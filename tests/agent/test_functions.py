import pytest

from carvit_lsp import CarvitError
from carvit_lsp.agent.functions import with_functions

TEXT = '"""Shop."""\nimport os\n\n\n# Why.\n@cache\ndef size(a):\n    """Size."""\n    return 1\n\n\n'
CLASS = "class Cart:\n    def size(self):\n        return 2\n"


@pytest.mark.parametrize(("indent", "ending"), [("    ", "\n"), ("\t", "\r\n")])
@pytest.mark.parametrize(
    ("code", "after"),
    [
        ("def size(a):\n  return 3", TEXT.replace("1", "3") + CLASS),
        ("def size(a): return 3", TEXT.replace("1", "3") + CLASS),
        ("    def size(self):\n        return 3\n", TEXT + CLASS.replace("2", "3")),
        ("class Cart:\n  def add(self):\n    pass", f"{TEXT}{CLASS}\n    def add(self):\n        pass\n"),
        (
            "import os\nimport re\ndef new():\n    pass",
            TEXT.replace("os\n", "os\nimport re\n") + f"{CLASS}\n\ndef new():\n    pass\n",
        ),
    ],
)
def test_a_function_takes_its_place_and_the_rest_stays(code, after, indent, ending):
    before, after = (text.replace("    ", indent).replace("\n", ending) for text in (TEXT + CLASS, after))
    assert with_functions(before, code) == after


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("return 3", "has no function"),
        ("def (", "not valid Python"),
        ("def size(self): ...", "not clear where"),
        ("LIMIT = 3\ndef size(a):\n    return LIMIT", "only functions and imports"),
    ],
)
def test_what_has_no_one_place_is_refused(code, message):
    with pytest.raises(CarvitError, match=message):
        with_functions(TEXT + CLASS + CLASS.replace("Cart", "Box"), code)
