"""The built-in Tuxánci bots."""
