from tools.ratings.outbox import OUTBOX_FILE, read_outbox
from tools.ratings.sending import open_ratings

__all__ = ["OUTBOX_FILE", "open_ratings", "read_outbox"]
