from typing import final

class Thing:
    id: int
    x: int
    y: int
    width: int
    height: int

@final
class Tux(Thing):
    alive: bool
    visible: bool
    facing: int
    score: int
    gun: int
    rounds: int
    bonus: int
    bonus_ticks: int
    def ammo(self, gun: int) -> int: ...

@final
class Item(Thing):
    kind: int
    author: int

@final
class Shot(Thing):
    dx: int
    dy: int
    gun: int
    author: int
    hits_author: bool
