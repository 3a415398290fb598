"""A function for each command. The package `orchestrator` offers them, and `cli` calls them.

They keep slow imports inside their bodies, so that each loads only what it needs.
"""
