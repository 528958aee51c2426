"""What a visitor's device does: history, UPDATE, ranking and the tap."""
