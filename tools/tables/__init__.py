"""Reads catalogues, visit logs and ratings as people save them, and writes CSV."""
