"""The one propose-judge-retry loop. It reads the project and writes nothing."""
