"""Works out, on the staff's computer, what reader/core/ranking/evidence.py holds."""
