"""What all commands share: options, and what a signal does to a command."""
