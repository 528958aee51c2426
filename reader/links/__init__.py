"""From a user area down to command bytes: the tag types, and the readers that carry them."""
