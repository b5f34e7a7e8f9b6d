import re

from hypothesis import given, settings
from hypothesis import strategies as st

from carvit_lsp.server.positions import Counting, Positions

TEXTS = st.text("ab😀é\x0c\u2028\r\n", max_size=12)


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(TEXTS, TEXTS, st.sampled_from(["", "\ufeff"]), st.sampled_from([("utf-8", 1), ("utf-16", 2), ("utf-32", 4)]))
def test_edits_make_the_new_text_and_never_split_a_line_end(before, after, mark, encoding):
    (name, unit), text = encoding, mark + before
    codec = name if unit == 1 else name + "-le"
    starts = [0, *(match.end() for match in re.finditer("\r\n|\r|\n", text))]
    positions = Positions(text, Counting(name))

    def offset(position):
        prefix = text[starts[position.line] :].encode(codec)[: position.character * unit].decode(codec)
        assert not re.search("[\r\n]", prefix)
        assert positions.offset(position) == starts[position.line] + len(prefix) - len(mark)
        return starts[position.line] + len(prefix)

    edited = text
    for edit in reversed(positions.edits(after)):
        edited = edited[: offset(edit.range.start)] + edit.new_text + edited[offset(edit.range.end) :]
    assert edited == mark + after
