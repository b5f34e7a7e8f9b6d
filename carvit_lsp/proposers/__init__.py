"""Sources of patches. Nothing here decides whether a patch is safe."""
