"""A conceptor core: one ROM, walked once a frame. docs/conceptors.md describes it."""
