"""TinyHold for Python."""
