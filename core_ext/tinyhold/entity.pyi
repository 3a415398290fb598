from typing import final

@final
class Entity:
    id: int
    uid: int
    kind: str
    type: str
    owner: int
    alive: bool
    x: int
    y: int
    tile: tuple[int, int]
    hp: int
    max_hp: int

    order: str | None
    target_id: int
    goal: tuple[int, int] | None
    sweep: bool
    gathering: str | None
    phase: str | None
    carrying: tuple[int, int] | None
    hidden: bool
    cooldown: int
    aim_left: int
    recovery_left: int
    mana: int
    walking: bool
    destination: tuple[int, int] | None
    stalled_ticks: int

    origin: tuple[int, int] | None
    size: tuple[int, int] | None
    built: bool
    build_progress: int
    queue: list[str]
    queued: int
    train_progress: int
    amount: int
