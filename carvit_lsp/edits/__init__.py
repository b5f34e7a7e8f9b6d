"""Someone else's edit, which fixes no finding: one write of an agent, or all that changed since a revision."""
