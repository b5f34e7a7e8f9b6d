"""What `accepted` takes for granted. Each verdict lists those that it relies on."""

from enum import StrEnum


class Assumption(StrEnum):
    POSITIONS = "Line numbers, error wording and timing are not behaviour."
    OUTSIDERS = "Code outside the project does not reach into this module for names that it only imports."
    LIBRARIES = "An installed library's import has no effect that the project relies on."
    RESULTS = "A call's result need not stay alive."
    DOCSTRING_LAYOUT = "A docstring's indentation and surrounding white space are not behaviour."
