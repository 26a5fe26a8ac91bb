"""Replay files: `recorder` writes one as the match goes, and `reader` plays it back."""
