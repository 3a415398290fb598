"""`orchestrate compare`: games until a sequential test can tell which of two bots is better."""
