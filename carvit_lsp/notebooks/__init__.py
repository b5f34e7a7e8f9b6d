"""A notebook as one Python module, and back again. Nothing here does I/O."""
