"""The phone app. Python runs every tap and decides what is on screen. The page in `static` draws it."""
