"""The static site that gives recommendations on visitors' own phones."""
