"""Two versions side by side."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

import pandas as pd

from orchestrator.explanations.bot_explanation import GLANCE, BotExplanation
from orchestrator.replay.parting import parting_tick
from orchestrator.replay.review import HasReviews
from orchestrator.report.wording import Sheet, percent, signed
from orchestrator.text import printable
from orchestrator.web.query import BadQuery
from orchestrator.web.views import version
from orchestrator.web.visit import Values, Visit

MAX_PARTINGS = 5  # the newest, for each of the two winners


def page(visit: Visit) -> Values:
    if visit.query.bot and visit.query.against == visit.query.bot:
        raise BadQuery("Choose another version to compare it with.")
    return version.page(visit)


def growth(visit: Visit) -> Hashable:
    return tuple(map(version.growth, _both(visit)))


def duel(visit: Visit) -> Values:
    """Their games against each other, and their scores against everyone else."""
    page(visit)
    query, ratings = visit.query, visit.snapshot.ratings(visit.query.variant)
    names = [query.bot, query.against]
    own, other = (version.tally_by(version.rated_sides(v), "opponent") for v in _both(visit))
    values: Values = {"met": None, "gap": None, "chance": None, "opponents": None}
    if not ratings:
        return values
    if query.against in own.index:
        values["met"] = own.loc[[query.against]].to_dict("records")[0]
    rated = ratings.table.set_index("bot").reindex(names)
    if rated["group"].nunique(dropna=False) == 1 and rated["group"].notna().all():
        margin = ratings.margin_of({query.bot: 1, query.against: -1})
        values["gap"] = rated["elo"].iloc[0] - rated["elo"].iloc[1], margin
        values["chance"] = ratings.chance_better(*names)

    def cells(bot: str, tally: pd.DataFrame, opponent: str) -> list[str]:
        if opponent not in tally.index:
            return ["·", "0"]
        games = visit.link(f"{tally['games'][opponent]:,}", "games", bot=bot, opponent=opponent)
        return [percent(tally["score"][opponent]), games]

    gaps, rows = (own["score"] - other["score"]).dropna(), []
    for rank, opponent in enumerate(ratings.bots, 1):
        if opponent not in names and (opponent in own.index or opponent in other.index):
            scores = [*cells(query.bot, own, opponent), *cells(query.against, other, opponent)]
            gap = signed(100 * gaps[opponent]) if opponent in gaps else "·"
            rows.append([str(rank), printable(opponent), *scores, gap])
    first, second = map(printable, names)
    header = ["#", "Opponent", first, "Games", second, "Games", "Difference"]
    return values | {"opponents": rows and visit.linked(Sheet(header, [rows]))}


def accounts(visit: Visit) -> Values:
    found = [_glance(each) for each in _both(visit)]
    amounts = [{a.account: a.amount for a in it.accounts} if it else {} for it in found]
    if not any(amounts):
        return {"table": None}
    rows = [
        [str(number), name, *(signed(of_bot[name]) if of_bot else "·" for of_bot in amounts)]
        for number, name in enumerate(amounts[0] or amounts[1], 1)
    ]
    header = ["#", "Account", *map(printable, (visit.query.bot, visit.query.against))]
    return {"table": Sheet(header, [rows]), "sample": GLANCE}


def account(visit: Visit) -> Values:
    """What most sets `bot` back in its newest losses to `against`."""
    game, found = visit.snapshot.run.game, _glance(visit, visit.query.against)
    if not (found and found.accounts and isinstance(game, HasReviews)):
        return {"worst": None}
    worst = found.accounts[0]
    meaning = game.accounts[worst.account].format(f"{-worst.amount:,.0f}")
    return {"worst": worst if worst.amount < 0 else None, "meaning": meaning}


def partings(visit: Visit) -> Values:
    """Pairs of games that differ only in which of the two took a seat, and that only one won."""
    snapshot, query = visit.snapshot, visit.query
    seats = []
    for each in _both(visit):
        sides = version.rated_sides(each)
        sides = sides[sides["opponent"] != each.query.bot].reset_index(names="position")
        # Where they met each other, the two games of a seed are such a pair.
        opponent = sides["opponent"].astype(str)
        seats.append(sides.assign(opponent=opponent.mask(opponent == each.query.against, "")))
    keys = ["map", "seed", "conditions", "side", "opponent"]
    pairs = seats[0].merge(seats[1], on=keys, suffixes=("", "_other"))
    pairs = pairs[(pairs["opponent"] != "") | (pairs["side"] == 0)]
    lead, groups = pairs["score"] - pairs["score_other"], []
    for winner, won in ((query.bot, pairs[lead == 1]), (query.against, pairs[lead == -1])):
        rows = won.sort_values("position", ascending=False)[:MAX_PARTINGS].to_dict("records")
        for row in rows:
            games = snapshot.games.loc[[row["position"], row["position_other"]]]
            row["ids"] = snapshot.ids_of(games).to_pylist()
        snapshot.run.locate([game_id for row in rows for game_id in row["ids"]])  # in one search
        for row in rows:
            row["tick"] = parting_tick(snapshot.run, *map(snapshot.run.row, row["ids"])) or 0
        groups.append((winner, len(won), rows))
    return {"shared": len(pairs), "groups": groups}


def _both(visit: Visit) -> list[Visit]:
    query = visit.query
    return [visit, replace(visit, query=query.but(bot=query.against, against=query.bot))]


def _glance(visit: Visit, opponent: str = "") -> BotExplanation | None:
    sides = version.rated_sides(visit)
    lost = sides[(sides["score"] == 0) & (sides["outcome"] != "forfeit")]
    return version.glance_at(
        visit, (lost[lost["opponent"] == opponent] if opponent else lost)[-GLANCE:]
    )
