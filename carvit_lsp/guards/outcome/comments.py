"""Comments and pragmas stay with their code, and none is added. A comment goes only with the code that it is on.

Accepted:

      def main(log):
    -     r = log(1)  # must run first
    +     log(1)  # must run first

Refused:

      def main(log):
    -     r = log(1)  # must run first
    +     log(1)
"""

import ast
import re
from collections.abc import Iterator

from ...analysis.comments import PRAGMA, Comment, comments
from ...analysis.module import Module, lines_of, statements
from ...analysis.names import WORD
from ...errors import excerpt
from ...verdict import Problem, doubt, fault
from ..case import Case

ID = "comments"

_SILENCES = re.compile(r"#.*?(noqa|ruff\s*:\s*(ignore|disable|file-ignore))", re.IGNORECASE)
_FOR_NEXT_LINE = re.compile(r"\s*#.*(disable-next|noinspection|ruff\s*:\s*ignore|pyre-(ignore|fixme)|nosemgrep)")


def check(case: Case) -> Iterator[Problem]:
    old, new = _comments_in_changed_lines(case)
    # Comments that must stay choose their counterparts first.
    for comment in sorted(old, key=lambda comment: _may_go(case, comment)):
        twins = [other for other in new if other.text == comment.text]
        quoted = f"The comment `{excerpt(comment.text)}` on line {comment.line}"
        if twins:
            twin = next((other for other in twins if _is_in_place(case, comment, other)), None)
            new.remove(twin or twins[0])
            if twin is None and not case.is_unlisted_fix:
                yield fault(ID, comment.line, f"{quoted} moves to other code. Keep it on its line.")
        elif not _may_go(case, comment):
            yield fault(ID, comment.line, f"{quoted} is lost. Keep it.")
    for comment in new:
        if _SILENCES.match(comment.text) and not any(finding.code == "RUF100" for finding in case.cleared):
            yield fault(ID, comment.line, f"`{excerpt(comment.text)}` silences the finding. Fix the code instead.")
        elif not case.is_unlisted_fix:
            yield fault(ID, comment.line, f"The patch adds the comment `{excerpt(comment.text)}`. Only remove code.")
    for statement in case.comparison.removed:
        line = case.before.full_lines(statement).start - 1
        if _FOR_NEXT_LINE.match(case.before.source.line(line)):
            yield doubt(ID, line, f"The pragma on line {line} would pass to the next statement. Remove both by hand.")


def _comments_in_changed_lines(case: Case) -> tuple[list[Comment], list[Comment]]:
    first, last = case.hunks[0], case.hunks[-1]
    start = min(_clean_start(module, first.old.start) for module in (case.before, case.after))
    return comments(case.before.source, start, last.old.stop), comments(case.after.source, start, last.new.stop)


def _clean_start(module: Module, line: int) -> int:
    """The last line up to `line` on which a statement comes first, so that it starts outside any string."""
    starts = (s for s in statements(module.tree.body) if s.lineno <= line)
    return max((s.lineno for s in starts if not module.source.line(s.lineno)[: s.col_offset].strip()), default=1)


def _may_go(case: Case, comment: Comment) -> bool:
    source = case.before.source
    if case.is_unlisted_fix:
        start = (comment.line, comment.column)
        end = (comment.line, len(source.line(comment.line)))
        return any(start <= (finding.line, finding.column) <= end for finding in case.cleared)
    inside = any(comment.line in case.before.full_lines(statement)[:-1] for statement in case.comparison.removed)
    rest = _surviving_code(case, comment).strip(" \t\f,;")
    return (inside and not rest) or (bool(comment.beside) and rest in ("", "else:", "finally:"))


def _is_in_place(case: Case, old: Comment, new: Comment) -> bool:
    if _may_go(case, old):
        return new.beside <= {"pass", "..."} or new.beside == old.beside
    if not old.beside or not new.beside:
        return old.beside == new.beside
    if not PRAGMA.match(old.text):
        return bool(old.beside & new.beside)
    had, has = (set(WORD.findall(" ".join(comment.beside))) for comment in (old, new))
    kept = set(WORD.findall(_surviving_code(case, old))) - {binding.name for binding in case.lost} - {"as"}
    return has <= had | {"pass", "as"} | {change.new_name for change in case.changes} and kept & had <= has


def _surviving_code(case: Case, comment: Comment) -> str:
    """The code in front of the comment, less what the patch deletes."""
    before, start = case.before, case.before.source.offset(comment.line)
    code = list(before.source.line(comment.line)[: comment.column])
    aliases = (change.node for change in case.changes if change.rewrite == "drop-import")
    for node in (*case.comparison.removed, *aliases):
        if comment.line in before.full_lines(node):
            is_decorator_line = comment.line not in lines_of(node) and isinstance(node, ast.stmt)
            span = (
                slice(0, None)
                if is_decorator_line
                else slice(max(0, before.start(node) - start), before.end(node) - start)
            )
            code[span] = " " * len(code[span])
    return "".join(code)
