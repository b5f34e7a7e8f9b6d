"""Perflint."""

from ..editing import loops
from ..record import Rule

RULES = (
    Rule(
        codes=("PERF401",),
        fallback=loops.as_a_comprehension,
        fixed="""
              def names(users):
            -     found = []
            -     for user in users:
            -         if user.active:
            -             found.append(user.name)
            +     found = [user.name for user in users if user.active]
                  return found
        """,
        held="""
            def names(users):
                try:
                    found = []
                    for user in users:
                        found.append(user.name)
                finally:
                    print(found)
        """,
    ),
)
