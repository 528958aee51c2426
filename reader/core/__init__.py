"""UPDATE, ageing and ranking. No I/O, and no imports but numpy and `tagformat`."""
