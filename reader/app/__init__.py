"""The app of a lent device or a desk: one visitor's state, and the server behind their screens."""
