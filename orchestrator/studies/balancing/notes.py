"""What a balance run keeps in its manifest."""

import msgspec


class Fight(msgspec.Struct):
    unit: str
    against: str
    scores: list[float]  # of `unit`, on the first seeds of the run


class Notes(msgspec.Struct):
    fights: dict[str, list[Fight]]  # by variant
    micro_fights: dict[str, list[Fight]] = {}
