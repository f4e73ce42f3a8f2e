"""The stages between samples and codes. Each takes `clk`, `rst` and its two streams first."""
