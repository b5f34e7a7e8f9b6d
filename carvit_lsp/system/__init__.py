"""The machine: files, git, configuration, the terminal and worker processes."""
