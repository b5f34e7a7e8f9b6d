"""Decides whether a change may be applied. Pure: the project is known only through `Facts`, ruff through a callback."""

from .judge import PATCH_GUARD, UNLISTED_GUARD, judge, judge_format

__all__ = ["PATCH_GUARD", "UNLISTED_GUARD", "judge", "judge_format"]
