"""The commands that find out why a bot loses."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from orchestrator.errors import ArenaError
from orchestrator.runs import load

if TYPE_CHECKING:
    from orchestrator.debugging.rematch import Rematch
    from orchestrator.explanations.bot_explanation import BotExplanation
    from orchestrator.explanations.game_explanation import ReviewExplanation


def explain(
    run: str | PathLike[str],
    game: str | None = None,
    *,
    bot: str | None = None,
    variant: str | None = None,
) -> ReviewExplanation | BotExplanation:
    """Why one game was lost, or why a bot loses. A recording stands for both `run` and `game`."""
    if (game, bot, variant) == (None, None, None) and not Path(run).is_dir():
        from orchestrator.tinyhold.playback.recording import Recording

        return Recording(Path(run)).explain()
    if game is not None and variant is not None:
        raise ArenaError("--variant chooses the games of a --bot. A GAME has its own rules.")
    return load(run).explain(game, bot=bot, variant=variant)


def debug(
    run: str | PathLike[str],
    game: str,
    bot: str | None = None,
    *,
    side: Literal["a", "b"] | None = None,
) -> Rematch:
    """Play a stored game again in this process, with `bot` as it is now, and save its replay."""
    from orchestrator.debugging.rematch import play_again
    from orchestrator.replay.film import HasReplays
    from orchestrator.replay.stored import page_path, replay_of_record

    if side not in (None, "a", "b"):
        raise ArenaError(f"A side is 'a' or 'b', not {side!r}.")
    opened = load(run)
    rematch = play_again(opened, game, bot, "ab".index(side) if side else None)
    if not isinstance(opened.game, HasReplays):
        return rematch
    replay = replay_of_record(opened.game, rematch.setup, rematch.now)
    page = replay.save(page_path(opened.path, rematch.before.game_id, "-debug"))
    return rematch._replace(page=page)
