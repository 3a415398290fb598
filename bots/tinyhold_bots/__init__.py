"""The built-in TinyHold bots."""
