"""Findings drawn for the terminal, a notebook and a page."""
