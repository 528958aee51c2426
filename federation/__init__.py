"""Collaborative filtering across repositories that keep their own ratings."""
