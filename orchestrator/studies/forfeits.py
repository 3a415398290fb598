"""Describes the forfeits that occurred in a comparison or a study."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from orchestrator.store.stored_run import StoredRun

MAX_CAUSE = 120  # characters


def cause_of(run: StoredRun, game_id: str, bot: str) -> str:
    """The most informative line of the bot's error in that game."""
    seats = run.rows("players", game_id).to_pylist()
    error = next((seat["error"] for seat in seats if seat["bot"] == bot and seat["error"]), "")
    lines = error.strip().split("\n")
    cause: str = lines[-1] if lines[0].startswith("Traceback") else lines[0]
    return cause[:MAX_CAUSE].rstrip(".")


def forfeits_among(run: StoredRun, failed: pd.DataFrame) -> str:
    """`failed` has a row for each forfeit: its `game_id`, the `bot`, and the `name` to call it."""
    firsts = failed.drop_duplicates("name")[["game_id", "bot", "name"]].to_numpy()
    causes = {name: cause_of(run, game_id, bot) for game_id, bot, name in firsts}
    return forfeits_text(Counter(failed["name"]), causes)


def forfeits_text(counts: Mapping[str, int], causes: Mapping[str, str]) -> str:
    """Such as "old forfeited 3 games (KeyError: 7)"."""
    return "; ".join(
        f"{bot} forfeited {count:,} game{'s' * (count != 1)}"
        + (f" ({causes[bot]})" if causes.get(bot) else "")
        for bot, count in counts.items()
    )
