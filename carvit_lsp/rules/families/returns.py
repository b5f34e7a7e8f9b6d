"""Flake8-return."""

from ..record import AFTER_A_SHORTER_BLOCK, Rule

RULES = (
    Rule(
        codes=("RET501",),
        may_raise=AFTER_A_SHORTER_BLOCK,
        fixed="""
              def greet(name):
                  if not name:
            -         return None
            +         return
                  print(name)
        """,
        held="""
            import inspect
            def greet(name):
                if not name:
                    return None
                print(name)
            print(inspect.getsource(greet))
        """,
    ),
)
