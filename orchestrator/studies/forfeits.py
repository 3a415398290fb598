"""Describes the forfeits that occurred in a comparison or a study."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun

MAX_CAUSE = 120  # characters


def cause_of(run: StoredRun, game_id: str, bot: str) -> str:
    """The most informative line of the bot's error in that game."""
    seats = run.rows("players", game_id).to_pylist()
    error = next((seat["error"] for seat in seats if seat["bot"] == bot and seat["error"]), "")
    lines = error.strip().split("\n")
    cause: str = lines[-1] if lines[0].startswith("Traceback") else lines[0]
    return cause[:MAX_CAUSE].rstrip(".")


def forfeits_text(counts: Mapping[str, int], causes: Mapping[str, str]) -> str:
    """Such as "old forfeited 3 games (KeyError: 7)"."""
    return "; ".join(
        f"{bot} forfeited {count:,} game{'s' * (count != 1)}"
        + (f" ({causes[bot]})" if causes.get(bot) else "")
        for bot, count in counts.items()
    )
