from core_ext.tuxanci.layout import Layout

class Field:
    layout: Layout
    def __init__(self, layout: Layout) -> None: ...
