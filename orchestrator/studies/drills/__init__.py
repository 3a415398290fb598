"""Tournaments with `--drill`: naming, freezing and rehearsing a drill, and what it found."""
