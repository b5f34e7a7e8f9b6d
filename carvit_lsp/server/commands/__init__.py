"""One file for each kind of job that `workspace/executeCommand` starts."""
