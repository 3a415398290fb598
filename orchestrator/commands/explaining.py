"""The commands that find out why a bot loses."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from orchestrator.errors import ArenaError
from orchestrator.runs import load

if TYPE_CHECKING:
    from orchestrator.debugging.rematch import Rematch
    from orchestrator.explanations.bot_explanation import BotExplanation
    from orchestrator.explanations.game_explanation import ReviewExplanation
    from orchestrator.explanations.listing import ListedGame


def explain(
    run: str | PathLike[str],
    game: str | None = None,
    *,
    bot: str | None = None,
    against: str | None = None,
    map: str | None = None,
    variant: str | None = None,
    timeline: bool = False,
) -> ReviewExplanation | BotExplanation:
    """Why one game was lost, or why a bot loses. A recording stands for both `run` and `game`."""
    if {game, bot, against, map, variant} == {None} and not Path(run).is_dir():
        from orchestrator.tinyhold.playback.recording import Recording

        return Recording(Path(run)).explain(timeline)
    return load(run).explain(
        game, bot=bot, against=against, map=map, variant=variant, timeline=timeline
    )


def games(
    run: str | PathLike[str],
    *,
    bot: str | None = None,
    against: str | None = None,
    map: str | None = None,
    result: Literal["win", "draw", "loss"] | None = None,
    limit: int | None = None,
) -> Iterator[ListedGame]:
    """A run's games, the newest first, each with how it was lost. `pandas.DataFrame` takes them."""
    from orchestrator.explanations.listing import list_games

    opened = load(run)
    bot, against = bot and opened.label(bot), against and opened.label(against)
    return islice(list_games(opened, bot, against, map, result), limit)


def debug(
    run: str | PathLike[str],
    game: str,
    bot: str | None = None,
    *,
    side: Literal["a", "b"] | None = None,
    at: int | None = None,
    pdb: bool = False,
    profile: bool = False,
) -> Rematch:
    """Play a stored game again in this process, with `bot` as it is now, and save its replay.

    `at` stops at that tick and prints the bot's attributes. With `pdb`, it opens the debugger there
    instead, and the game can go on. `profile` prints where the bot's time goes.
    """
    from orchestrator.debugging.rematch import Inspection, play_again
    from orchestrator.replay.film import HasReplays
    from orchestrator.replay.stored import page_path, replay_of_record

    if side not in (None, "a", "b"):
        raise ArenaError(f"A side is 'a' or 'b', not {side!r}.")
    if at is not None and at < (first := int(not pdb)):
        raise ArenaError(f"--at is a tick from {first} on, not {at}.")
    opened = load(run)
    inspection = Inspection(at, pdb, profile) if at or pdb or profile else None
    rematch = play_again(opened, game, bot, "ab".index(side) if side else None, inspection)
    if not isinstance(opened.game, HasReplays):
        return rematch
    page = page_path(opened.path, rematch.before.game_id, "-debug")
    replay_of_record(opened.game, rematch.setup, rematch.now).save(page)
    rematch.orders.to_csv(page.with_suffix(".csv"), index=False)
    return rematch._replace(page=page)
