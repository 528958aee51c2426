"""The experiments and theorems of Becchetti et al., "Recommending Items in Pervasive Scenarios"."""
