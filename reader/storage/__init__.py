"""A venue's files: its folder and lock, backups, and the ways in which every file is saved."""
