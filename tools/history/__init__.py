"""A venue's history: dated facts that never change, and all that is derived from them."""
