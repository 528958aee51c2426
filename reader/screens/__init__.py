"""The visitor's screens, which the guide, a lent device and the emulator's phone share."""
