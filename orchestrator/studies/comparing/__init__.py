"""Counting the games of `orchestrate compare`, as they are played or from their run."""
