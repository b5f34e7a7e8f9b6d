"""Side conditions that several rewrites share."""
