"""Read tables of spectra, and tell their bins from their other columns."""
