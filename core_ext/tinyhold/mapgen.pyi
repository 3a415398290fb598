from core_ext.tinyhold.layout import Layout

SIZES: range

def generate(size: int, players: int, seed: int, trees: int) -> Layout:
    """A square map with about that many trees, or fewer where bases and lanes need the room."""
