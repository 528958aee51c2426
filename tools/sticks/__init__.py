"""The USB stick that carries a pack to the lent devices, and their snapshots back."""
