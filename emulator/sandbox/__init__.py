"""Everything around an emulated phone: the map, the crowd, and the inside of a tag."""
