"""What a probe keeps in its manifest."""

from typing import Any

import msgspec

CONFIRMATION = "confirmation"  # the name of that subset of the games


class Finalist(msgspec.Struct):
    """An opponent on a map, as the search has picked it."""

    family: str  # the opponent's name without the search's settings
    label: str
    entry: str  # its name for --against
    map: str  # the label
    map_entry: str  # the name for --maps
    games: int  # one for each seed from `Notes.fresh_seed` on
    before: float | None = None  # its score in the probe that is being retested


class Notes(msgspec.Struct):
    request: dict[str, Any]  # what must stay the same when the run is resumed, by option
    bot: str  # the label
    fresh_seed: int  # the first seed of the confirmation; all lower seeds belong to the search
    entry: str = ""  # the bot's name for --bots
    options: list[str] = []  # that give a tournament the same conditions
    families: list[str] = []
    maps: list[str] = []  # labels
    searched: float = 0.0  # seconds
    finalists: list[Finalist] = []  # the most promising first; empty until the search ends
    is_finished: bool = False
