"""The local record of attempts and writes. Importing this does not import sqlite3."""

from .writer import Journal

__all__ = ["Journal"]
