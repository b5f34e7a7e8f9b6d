"""The format guard passes over definitions that are written alike, and over nothing else."""

import pytest

from carvit_lsp import guards
from carvit_lsp.analysis.module import Module
from carvit_lsp.core.source import Source

TEXT = """\
# top
class Cart:
    # of the class
    @staticmethod  # beside
    def rate():
        return 1  # inside
        # below

    size=( 1,2 )  # metres

    def pay(self):
        return "#"
def other():
    return 2
# end
"""


def verdict(after):
    return guards.judge_format(Module(Source(TEXT)), Source(after)).verdict


def test_a_new_layout_between_them_is_accepted():
    assert verdict(TEXT.replace("size=( 1,2 )", "size = (1, 2)").replace("def other", "\n\ndef other")) == "accepted"


@pytest.mark.parametrize("comment", ["top", "of the class", "beside", "inside", "below", "metres", "end"])
def test_no_comment_may_go(comment):
    assert verdict(TEXT.replace(f"# {comment}", "")) == "rejected"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    @staticmethod  # beside", "    @classmethod  # beside"),
        ("        # below", "        return 3\n        # below"),
        ("def other():\n    return 2", "    def other():\n        return 2"),
        ("def other():\n    return 2\n", "def other():\n    return 2\n" * 2),
        ("def other():\n    return 2\n", ""),
        ('"#"', '"#!"'),
    ],
)
def test_no_code_may_change(old, new):
    assert verdict(TEXT.replace(old, new)) == "rejected"
