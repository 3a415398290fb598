"""A run on disk: its manifest and Parquet tables, written and read."""
