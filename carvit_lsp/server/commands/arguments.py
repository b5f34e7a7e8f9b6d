"""What commands take: one object each, checked by pygls against these types."""

from dataclasses import dataclass


@dataclass(frozen=True)
class OnDocument:
    uri: str


@dataclass(frozen=True)
class OnFinding:
    uri: str
    finding: str
