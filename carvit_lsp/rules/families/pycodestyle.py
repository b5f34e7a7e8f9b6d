"""Pycodestyle."""

from ..record import AFTER_A_SHORTER_BLOCK, Rule

RULES = (
    Rule(
        codes=("E401",),
        rewrites=("regroup-imports",),
        may_raise=(*AFTER_A_SHORTER_BLOCK, "UP035"),
        fixed="""
            - import os, sys
            + import os
            + import sys
              print(os.sep, sys.argv)
        """,
        held="""
            import os, sys
            print(os.sep, sys._getframe().f_lineno)
        """,
    ),
    Rule(
        codes=("E711", "E712"),
        purpose="behaviour",
        held="""
            def select(table):
                return table[table.name == None], table[table.paid == True]
        """,
    ),
    Rule(
        codes=("E713", "E714"),
        fixed="""
              def is_new(name, seen):
            -     return not name in seen and not name is None
            +     return name not in seen and name is not None
        """,
        held="""
            import inspect
            def is_new(name, seen):
                return not name in seen and not name is None
            print(inspect.getsource(is_new))
        """,
    ),
    Rule(codes=("E722",), purpose="behaviour"),
    Rule(codes=("E902",), is_error=True),
    Rule(
        codes=("W605",),
        fixed=r"""
            - pattern = "\d+"
            + pattern = r"\d+"
        """,
        held=r"""
            import inspect
            def digits():
                return "\d+"
            print(inspect.getsource(digits))
        """,
    ),
)
