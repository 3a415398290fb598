from core_ext.tinyhold.layout import Layout

class Landscape:
    @property
    def layout(self) -> Layout: ...
