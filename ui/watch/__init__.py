"""Watching a match: any player's view, all of them, or the truth."""
