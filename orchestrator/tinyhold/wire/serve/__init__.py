"""`orchestrate serve`: our bots in the real game, which connects to them."""
