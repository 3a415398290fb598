"""Opens the recordings of served games. `recording.Recording` is the way in."""
