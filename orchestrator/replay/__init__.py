"""Replays of any game: the page, pictures, and playing stored games again."""
