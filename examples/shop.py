"""Lint findings of several kinds. Deleting each flagged line would break this program."""

import re
from math import (
    ceil,
    floor,
)

import audit
from money import to_cents


def price(count):
    return count * 2


def price(count):
    return ceil(count * 2.5)


def checkout(code, count):
    parsed = re.compile(code)
    return f"{code}: {price(count)}"
