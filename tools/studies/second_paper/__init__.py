"""Measures the federation on a ratings data set, and redraws the figures of its paper."""
