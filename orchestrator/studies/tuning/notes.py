"""What a tuning run keeps in its manifest."""

from typing import Any

import msgspec

TEST = "test"  # the name of the final test's subset of the games


class Notes(msgspec.Struct):
    request: dict[str, Any]  # what must stay the same when the run is resumed, by option
    bot: str  # the label of the bot as it was given
    against: list[str]
    parameters: dict[str, tuple[int | float, int | float, int | float]]  # start, low and high
    seeds: list[int]  # the first seed of each finished generation, and of the next one
    # The bot's only opponent is itself, so that opponent is the baseline in the final test.
    is_self_play: bool = False
    tuned: str = ""  # the tuned bot's label, once the search has ended
    entry: str = ""  # the tuned bot's name for --bots
    rivals: str = ""  # the opponents' names for --bots
    drill: str = ""  # its name, if the games are a drill's
    writing: str = ""  # a sentence on what --write did
