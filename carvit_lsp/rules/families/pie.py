"""Flake8-pie."""

from ..record import AFTER_A_SHORTER_BLOCK, Rule

RULES = (
    Rule(
        codes=("PIE790",),
        may_raise=AFTER_A_SHORTER_BLOCK,
        fixed="""
              def greet():
                  print("hello")
            -     pass
        """,
        held="""
            import inspect
            def hook():
                "Does nothing."
                pass
            print(inspect.getsource(hook))
        """,
    ),
    Rule(
        codes=("PIE808",),
        fixed="""
            - print(list(range(0, 5)))
            + print(list(range(5)))
        """,
        held="""
            from steps import *
            print(range(0, 5))
            == steps.py
            from random import randint as range
        """,
    ),
)
