"""Ruff's own rules."""

from ..editing import unused_names
from ..record import AFTER_ANY_FIX, Rule

RULES = (
    Rule(
        codes=("RUF010",),
        may_raise=(*AFTER_ANY_FIX, "RUF010", "Q00", "ISC", "UP034"),
        fixed="""
              def label(name):
            -     return f"for {repr(name)}"
            +     return f"for {name!r}"
        """,
        held="""
            from short import *
            def label(name):
                return f"for {repr(name)}"
            == short.py
            from reprlib import repr
        """,
    ),
    Rule(codes=("RUF012",), edits="statement and import", purpose="behaviour"),
    Rule(
        codes=("RUF022", "RUF023"),
        rewrites=("sort-names",),
        fixed="""
            - __all__ = ["save", "Point"]
            + __all__ = ["Point", "save"]
              class Point:
            -     __slots__ = ("y", "x")
            +     __slots__ = ("x", "y")
              save = print
        """,
        held="""
            class Point:
                __slots__ = ("y", "x")
                def values(self):
                    return [getattr(self, name) for name in self.__slots__]
        """,
    ),
    Rule(
        codes=("RUF059",),
        edits="binding",
        rewrite=unused_names.for_target,
        may_raise=unused_names.MAY_RAISE,
        fixed="""
              def first(pair):
            -     left, right = pair
            +     left, _right = pair
                  return left
        """,
        held="""
            def first(pair, show):
                left, right = pair
                return show.query("@right"), left
        """,
    ),
    Rule(codes=("RUF100",), is_about="noqa"),
)
