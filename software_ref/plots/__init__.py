"""Figures: their fonts, their files, and the plot of a prediction."""
