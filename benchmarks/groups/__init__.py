"""Each module here has a `measure()` that yields rows."""
