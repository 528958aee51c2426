"""How good the recommendations would be on a log: the reader's algorithms beside central rivals."""
