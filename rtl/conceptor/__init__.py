"""A conceptor core: one ROM, walked once a frame. docs/conceptor-core.md describes it."""
