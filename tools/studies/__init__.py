"""Measurements on logs: `evaluate`, and the experiments of both papers."""
