"""Where each bot is weakest, and the lost games most worth watching."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from orchestrator.analysis.summaries import Games, RunTables, summarise_games


@dataclass(frozen=True)
class Loss:
    bot: str
    why: str  # why this game was picked
    game_id: str
    opponent: str
    map: str
    seed: int
    ticks: int


@dataclass(frozen=True)
class Worst:
    name: str
    score: float
    games: int


@dataclass(frozen=True)
class Weakness:
    opponent: Worst | None  # None for a bot that only played itself
    map: Worst
    losses: list[Loss]


def telling_losses(run: RunTables) -> list[Loss]:
    """The losses that the run's report shows, best bot first."""
    return [loss for found in weaknesses(summarise_games(run)).values() for loss in found.losses]


def weaknesses(games: Games) -> dict[str, Weakness]:
    ratings = games.ratings
    rank = {bot: place for place, bot in enumerate(ratings.bots)}
    maps: dict[str, list[Worst]] = {bot: [] for bot in rank}
    for name, on_map in ratings.by_map.items():
        for row in on_map.table.to_dict("records"):
            maps[row["bot"]].append(Worst(name, row["score"], row["games"]))
    lost = dict(iter(games.losses.groupby("bot")))

    found = {}
    for bot in rank:
        scores = ratings.cross_table[bot].dropna()  # the others' scores against it
        opponent = None
        if len(scores):
            name = str(scores.idxmax())
            opponent = Worst(name, 1 - scores[name], int(ratings.meetings[bot][name]))
        worst_map = min(maps[bot], key=lambda on_map: on_map.score)
        picks = _pick(lost[bot], rank, opponent, worst_map) if bot in lost else []
        found[bot] = Weakness(opponent, worst_map, picks)
    return found


def _pick(
    losses: pd.DataFrame, rank: dict[str, int], opponent: Worst | None, worst_map: Worst
) -> list[Loss]:
    """A quick loss shows its cause most plainly, so most picks are the quickest of their kind."""
    names = ["bot", "game_id", "opponent", "map", "seed", "ticks"]
    rows = [
        dict(zip([*names, "forfeit"], row, strict=True))
        for row in zip(*(losses[name].tolist() for name in [*names, "forfeit"]), strict=True)
    ]
    played = [row for row in rows if not row["forfeit"]]
    upsets = [row for row in played if rank[row["opponent"]] > rank[row["bot"]]]
    kinds = {
        "Quickest loss in its worst match-up": [
            row for row in played if opponent and row["opponent"] == opponent.name
        ],
        "Biggest upset": sorted(upsets, key=lambda row: -rank[row["opponent"]]),
        "Quickest loss": played,
        "Quickest loss on its worst map": [row for row in played if row["map"] == worst_map.name],
        "Longest fight": played[::-1],
        "Forfeit": [row for row in rows if row["forfeit"]],
    }
    picks: dict[str, Loss] = {}
    for why, candidates in kinds.items():
        for row in candidates[:1]:
            picks.setdefault(row["game_id"], Loss(why=why, **{name: row[name] for name in names}))
    return list(picks.values())
