"""The figures of docs/conceptors.md."""
