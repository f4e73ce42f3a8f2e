"""The figures for conceptors in docs/results.md."""
