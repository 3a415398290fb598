"""A recording for Python. The files themselves are read in `tinyhold.recordings`."""
