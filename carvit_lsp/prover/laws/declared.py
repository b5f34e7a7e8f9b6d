"""Laws that change behaviour on purpose. Each sentence names every difference."""

from .law import Law

LAWS = (
    Law(
        "first-item",
        "list(ITEMS)[0]",
        "next(iter(ITEMS))",
        changes="Items after the first are no longer computed, and an empty list raises StopIteration, not IndexError.",
    ),
)
