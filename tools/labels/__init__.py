"""Printable labels, to go over or beside the tags."""
