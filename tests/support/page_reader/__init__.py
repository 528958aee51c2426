"""A reader written from docs/reference/tag-format.md alone, as somebody else would write one.

It imports nothing of ours, and its names are the page's.
"""
