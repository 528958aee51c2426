"""The staff report: one page, and its tables, from what a round of the tags found."""
