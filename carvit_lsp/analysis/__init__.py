"""What one module's text says, read with `ast` alone. Nothing here does I/O or runs the code."""
