"""Many findings in many files: the rounds behind `fix`, fix-all, saves, MCP and the benchmark."""
