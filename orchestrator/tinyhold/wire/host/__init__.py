"""The arena as the game: it starts outside bots, connects to them and gives them turns."""
