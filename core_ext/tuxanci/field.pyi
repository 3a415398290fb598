from typing import final

from core_ext.tuxanci.layout import Layout

@final
class Field:
    layout: Layout
    def __init__(self, layout: Layout) -> None: ...
