from typing import final

from core_ext.tinyhold.view import View

@final
class Rows:
    def __new__(cls, view: View, per_side: int) -> Rows: ...
