"""The TinyHold simulation; state.pxd is the place to start reading."""
