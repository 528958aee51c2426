"""A venue without hardware: emulated chips and readers, stored tags, invented visitors and the sandbox."""
