"""Edits of text that the records share. Nothing here decides whether an edit is safe."""
