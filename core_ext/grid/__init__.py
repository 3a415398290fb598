"""Bit grids, path search, connected regions and distance fields."""
