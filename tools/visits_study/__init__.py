"""What `evaluate` and `reproduce` read, print and draw."""
