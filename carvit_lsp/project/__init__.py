"""What the rest of the project does with a module, learnt by reading files and never by importing them."""

from .facts import ProjectFacts
from .index import Index
from .layout import find_root

__all__ = ["Index", "ProjectFacts", "find_root"]
