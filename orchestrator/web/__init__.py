"""The live pages of `orchestrate web`, and their export as a static site."""
