"""Bots that are programs of their own, whatever the game: bots.toml, their files and processes."""
