"""Conceptors: their algebra, reservoirs, and the classifiers built on them."""
