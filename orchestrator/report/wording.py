"""Ratings in words, the same in the terminal, a notebook and the report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from orchestrator.text import clock as clock
from orchestrator.text import joined, printable

if TYPE_CHECKING:
    import pandas as pd

    from orchestrator.analysis.elo import EloFit

MAX_NAMES = 12


@dataclass(frozen=True)
class Sheet:
    """A table of text, in sections. Its first two columns are a rank and a bot."""

    header: list[str]
    sections: list[list[list[str]]]
    tags: Sequence[Sequence[str]] = ()  # words after each row's bot, in a sheet of one section
    has_notes: bool = False  # the last column is free text, which is cut where it does not fit


def signed(value: float) -> str:
    return f"{round(value):+d}" if round(value) else "0"


def percent(share: float) -> str:
    """Shows 0% and 100% only for exactly 0 and 1."""
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def listed(names: Sequence[str]) -> str:
    shown = [printable(name) for name in names[:MAX_NAMES]]
    if len(names) > MAX_NAMES:
        shown.append(f"{len(names) - MAX_NAMES} more")
    return joined(shown)


def interval_text(low: float, high: float, bound: str) -> str:
    return {
        "": f"{signed(low)} to {signed(high)}",
        "lower": f"at least {signed(low)}",
        "upper": f"at most {signed(high)}",
        "open": "not measured",
    }[bound]


def sureness(chance: float | None) -> str:
    """No number of games makes an order certain."""
    return "" if chance is None else percent(min(max(chance, 0.001), 0.999))


def guess_text(bots: list[str]) -> str:
    return (
        f"* The Elo of {listed(bots)} is only a guess. Where one side wins every game, "
        "the games show that it is better, but not by how much."
    )


def ranking(ratings: EloFit) -> Sheet:
    sections: dict[int, list[list[str]]] = {}
    for row, chance in zip(ratings.table.to_dict("records"), ratings.better_than_next, strict=True):
        section = sections.setdefault(row["pool"], [])
        section.append(
            [
                str(len(section) + 1),
                printable(row["bot"]),
                signed(row["elo"]) + ("*" if row["bound"] else ""),
                interval_text(row["low"], row["high"], row["bound"]),
                sureness(chance),
                f"{row['games']:,}",
                percent(row["score"]),
                *(
                    percent(row[end]) if row[end] >= 0 else "·"
                    for end in ("forfeits", "tick_limits")
                ),
            ]
        )
    header = ["#", "Bot", "Elo", "95% interval", "Better than next", "Games", "Score"]
    return Sheet([*header, "Forfeits", "Tick limits"], list(sections.values()))


def cross_table(ratings: EloFit) -> Sheet:
    """Columns are headed by their bots' row numbers."""
    numbers = [str(number + 1) for number in range(len(ratings.bots))]
    rows = [
        [number, printable(bot), *(percent(score) if score >= 0 else "·" for score in scores)]
        for number, bot, scores in zip(
            numbers, ratings.bots, ratings.cross_table.to_numpy(), strict=True
        )
    ]
    return Sheet(["#", "Bot", *numbers], [rows])


def challenger(ratings: EloFit) -> str | None:
    """The bot whose results against each opponent say all that a cross table would."""
    is_duel = len(ratings.bots) == 2 and ratings.meetings.to_numpy()[0, 1]
    return ratings.bots[0] if is_duel else ratings.challenger


def record(ratings: EloFit, bot: str) -> Sheet:
    """Bots keep their row numbers from the ranking. Where two met, each has its own results."""
    games = list(ratings.record_of(bot).itertuples(name=None))
    header = ["Opponent", "Wins against it", "Draws", "Losses to it", "Score against it"]
    if len(games) == 1:
        [(other, *counts)], header = games, ["Bot", "Wins", "Draws", "Losses", "Score"]
        games = [(bot, *counts), (other, *counts[::-1])]
    rows = [
        [
            str(ratings.bots.index(name) + 1),
            printable(name),
            *(f"{count:,}" for count in (wins, draws, losses)),
            percent((wins + draws / 2) / (wins + draws + losses)),
        ]
        for name, wins, draws, losses in games
    ]
    return Sheet(["#", *header], [rows])


def elo_by_map(ratings: EloFit) -> Sheet:
    rows = {bot: [str(number), printable(bot)] for number, bot in enumerate(ratings.bots, 1)}
    for on_map in ratings.by_map.values():
        split = on_map.table["pool"].max() > 1
        cells = {}
        for rated in on_map.table.to_dict("records"):
            text = f"{signed(rated['elo'])} ±{rated['high'] - rated['elo']:.0f}"
            if rated["bound"]:
                text = interval_text(rated["low"], rated["high"], rated["bound"])
            cells[rated["bot"]] = f"{text} (pool {rated['pool']})" if split else text
        for bot, row in rows.items():
            row.append(cells.get(bot, "·"))
    return Sheet(["#", "Bot", *map(printable, ratings.by_map)], [list(rows.values())])


def means(totals: pd.DataFrame) -> Sheet:
    digits = [0 if largest >= 100 else 1 for largest in totals.max()]
    rows = [
        [str(number), printable(bot), *(f"{v:,.{d}f}" for v, d in zip(row, digits, strict=True))]
        for number, (bot, *row) in enumerate(totals.itertuples(), 1)
    ]
    return Sheet(["#", "Bot", *(t.replace("_", " ").capitalize() for t in totals.columns)], [rows])


def caveats(ratings: EloFit) -> Iterator[str]:
    """What a reader must know before trusting the ranking."""
    yield from gaps(ratings)
    for circle in ratings.circles:
        cycles = "; ".join(" beats ".join(map(printable, (*c, c[0]))) for c in circle.cycles)
        yield f"One number misleads here, because bots beat each other in a circle: {cycles}."
        shares = [f"{bot} {share:.0%}" for bot, share in circle.mixture.items() if share > 0.005]
        yield f"The Nash mixture, which none of these bots beats on average: {listed(shares)}."


def gaps(ratings: EloFit) -> Iterator[str]:
    pools = [pool for _, pool in ratings.table.groupby("pool")]
    if len(pools) > 1:
        names = ", ".join(f"[{listed(list(pool['bot']))}]" for pool in pools)
        yield (
            f"These {len(pools)} pools never met, so each is rated on its own and no rating "
            f"compares across them: {names}."
        )
    if ratings.table["group"].nunique() > len(pools):
        yield guess_text(list(ratings.table["bot"][ratings.table["bound"] != ""]))
    if len(unknown := ratings.table["bot"][ratings.table["forfeits"].isna()]):
        whose = "" if len(unknown) == len(ratings.bots) else f" for {listed(list(unknown))}"
        yield (
            f"Forfeits and tick limits are not measured{whose}, "
            "because not every game has a known outcome."
        )


def side_advantage(ratings: EloFit) -> str:
    side = ratings.side_advantage
    if side is None:
        return ""
    return (
        f"Side A (bot_a) is worth {signed(side.elo)} Elo "
        f"({interval_text(side.low, side.high, '')})."
    )
