"""`orchestrate debug`: a stored game again, with an edited bot."""
