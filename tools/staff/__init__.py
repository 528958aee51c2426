"""What staff do to a venue's tags: flash, back up, restore and rekey them, and lend readers."""
