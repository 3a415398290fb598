"""What a tuning run keeps in its manifest."""

from typing import Any

import msgspec

TEST = "test"  # the name of the final test's subset of the games


class Notes(msgspec.Struct):
    request: dict[str, Any]  # what must stay the same when the run is resumed, by option
    bot: str  # the label of the bot as it was given
    against: list[str]
    parameters: dict[str, tuple[int | float, int | float, int | float]]  # start, low and high
    seeds: list[int]  # where each finished generation's seeds begin, and where the next would
    is_self_play: bool = False  # its one opponent is itself, and stands for it in the final test
    tuned: str = ""  # its label, once the search has ended
    entry: str = ""  # what to call it in --bots
    rivals: str = ""  # and its opponents
