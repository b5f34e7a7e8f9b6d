"""Flake8-pytest-style."""

from ..record import AFTER_ANY_FIX, Rule

RULES = (
    Rule(
        codes=("PT006", "PT007"),
        may_raise=(*AFTER_ANY_FIX, "PT006", "PT007", "PT014"),
        fixed="""
              import pytest
            - @pytest.mark.parametrize("size,name", ([1, "small"], [9, "large"]))
            + @pytest.mark.parametrize(("size", "name"), [(1, "small"), (9, "large")])
              def test_name(size, name):
                  assert name_of(size) == name
        """,
        held="""
            import pytest
            @pytest.mark.parametrize("size,name", ([1, "small"], [9, "large"]))
            def test_name(size, name):
                assert name_of(size) == name
            == pytest.py
            from own_runner import mark
        """,
    ),
)
