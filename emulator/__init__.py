"""The world on a laptop: chips, a tag store, crowds, evaluation and the phone app."""
