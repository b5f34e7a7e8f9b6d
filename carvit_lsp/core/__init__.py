"""Plain data that every layer shares: texts, patches, findings, verdicts and settings. It imports nothing of ours."""
