"""The conditions on types that several laws share."""

from ..types import standard
from .law import Condition

A_DICT = Condition(standard.DICT, "may not be a plain `dict`.")
A_LIST = Condition(standard.LIST, "may not be a plain `list`.")
A_TUPLE = Condition(standard.TUPLE, "may not be a plain `tuple`.")
A_STR = Condition(standard.STR, "may not be a plain `str`.")
A_BOOL = Condition(standard.BOOL, "may not be a `bool`.")
A_KEY = Condition(standard.STR | standard.WHOLE | standard.NONE, "may not be a plain `str` or `int`.")
A_BUILTIN = Condition(
    standard.IMMUTABLE | standard.ITERABLES | standard.MATCH | standard.BY_IDENTITY, "may have its own `__eq__`."
)
A_BUILTIN_ITERABLE = Condition(standard.ITERABLES, "may have its own `__len__`, which `list` would call.")
