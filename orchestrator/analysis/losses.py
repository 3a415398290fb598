"""Where each bot is weakest, and the lost games most worth watching."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from orchestrator.analysis.summaries import Games, summarise_games
from orchestrator.store.stored_run import StoredRun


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
    """An opponent or a map, with the score of the bot whose weakness it is."""

    name: str
    score: float
    games: int


@dataclass(frozen=True)
class Weakness:
    opponents: list[Worst]  # the hardest first; empty for a bot that only played itself
    map: Worst
    losses: list[Loss]

    @property
    def opponent(self) -> Worst | None:
        return self.opponents[0] if self.opponents else None

    @property
    def losing_match_ups(self) -> list[Worst]:
        return [opponent for opponent in self.opponents if opponent.score < 0.5]


def telling_losses(run: StoredRun) -> list[Loss]:
    """The losses that the run's report shows, best bot first."""
    games = summarise_games(run, run.manifest.withdrawn)
    return [loss for found in weaknesses(games).values() for loss in found.losses]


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
        scores = ratings.cross_table.loc[[bot]].iloc[0].dropna().sort_values(kind="stable")
        meetings = ratings.meetings[bot].to_dict()
        opponents = [Worst(str(name), score, meetings[name]) for name, score in scores.items()]
        worst_map = min(maps[bot], key=lambda on_map: on_map.score)
        picks = _pick(lost[bot], rank, opponents, worst_map) if bot in lost else []
        found[bot] = Weakness(opponents, worst_map, picks)
    return found


def _pick(
    losses: pd.DataFrame, rank: dict[str, int], opponents: list[Worst], worst_map: Worst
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
            row for row in played if opponents and row["opponent"] == opponents[0].name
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
