"""Detectors on real recordings, beside the other kinds and beside published networks."""
