"""The command line, and what staff do with it."""
