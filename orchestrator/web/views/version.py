"""The page of one version of a bot."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import ExitStack, closing
from math import log

import pandas as pd
from matplotlib.figure import Figure

from orchestrator.analysis.summaries import (
    summarise_games,
    summarise_players,
    summarise_timeline,
)
from orchestrator.explanations.bot_explanation import (
    GLANCE,
    BotExplanation,
    explain_bot,
    glance_at_bots,
)
from orchestrator.report import wording
from orchestrator.report.figures import play
from orchestrator.report.wording import Sheet, percent
from orchestrator.studies.forfeits import cause_of
from orchestrator.text import printable
from orchestrator.web.drawing import draw
from orchestrator.web.excerpt import Excerpt
from orchestrator.web.query import BadQuery
from orchestrator.web.selection import RESULTS
from orchestrator.web.source import Files, changes
from orchestrator.web.visit import Values, Visit

LATEST_LOSSES = 5
MAX_FORFEITS = 500  # the newest, whose errors are read
GROWTH = 1.25
SAMPLE = 200  # the newest games, that show how it plays


def page(visit: Visit) -> Values:
    snapshot, bot = visit.snapshot, visit.query.bot
    if not bot:
        raise BadQuery("This address names no bot. Choose one among the ratings.")
    snapshot.check_bot(bot)
    snapshot.check_bot(visit.query.against or bot)
    snapshot.variant(visit.query.variant)
    family = snapshot.family_of(bot)
    place = family.index(bot)
    return {
        "bot": bot,
        "frozen": snapshot.run.manifest.bots[bot],
        "member": snapshot.members.get(bot),
        "earlier": family[place - 1] if place else "",
        "forfeits": len(_forfeits(visit)),
        "later": family[place + 1] if place + 1 < len(family) else "",
    }


def record(visit: Visit) -> Values:
    snapshot, bot, variant = visit.snapshot, visit.query.bot, visit.query.variant
    sides, ratings = snapshot.sides(bot, variant), snapshot.ratings(variant)
    ranked = ratings.bots if ratings else []
    opponents, maps = tally_by(sides, "opponent"), tally_by(sides, "map")
    rank = {name: place for place, name in enumerate(ranked)}
    opponents = opponents.loc[sorted(opponents.index, key=lambda name: rank.get(name, len(rank)))]
    rating = None
    if ratings and bot in rank:
        rating = ratings.table.to_dict("records")[rank[bot]]
        pool = list(ratings.table["bot"][ratings.table["pool"] == rating["pool"]])
        rating |= {"rank": pool.index(bot) + 1, "of": len(pool)}
    losing = opponents[(opponents["score"] < 0.5) & (opponents.index != bot)]
    return {
        "bot": bot,
        "member": snapshot.members.get(bot),
        "rating": rating,
        "games": len(sides),
        "score": sides["score"].mean(),
        "losing": losing.reset_index().to_dict("records"),
        "met": len(opponents),
        "opponents": visit.linked(_sheet(visit, opponents, "opponent")),
        "maps": _sheet(visit, maps, "map"),
        "losses": snapshot.rows_of(sides[sides["score"] < 0.5][::-1][:LATEST_LOSSES]),
    }


def explanation(visit: Visit) -> Values:
    snapshot, bot, variant = visit.snapshot, visit.query.bot, visit.query.variant
    if (sides := rated_sides(visit)).empty:
        return {"found": None}
    if visit.site.is_live or (sides["score"] == 1).all():
        found = explain_bot(snapshot.run, bot, snapshot.variant(variant) or None)
    else:  # an export explains every version, so it takes as few games as the report does
        if (glanced := glance_at(visit, sides)) is None:
            return {"found": None}
        found = glanced
    tables = [section for section in found.sections() if section.sheet]
    return {"found": found, "tables": tables, "images": draw(found.figures)}


def glance(visit: Visit) -> Values:
    """Shown while `explanation` is made. The newest games lie together, so are quick to read."""
    sides = rated_sides(visit)
    return {"found": glance_at(visit, sides[sides["score"] < 1][-GLANCE:])}


def failures(visit: Visit) -> Values:
    snapshot, bot = visit.snapshot, visit.query.bot
    forfeits, found = _forfeits(visit), []
    if len(forfeits):
        failed = summarise_players(Excerpt(snapshot, forfeits[-MAX_FORFEITS:])).failures
        found = [failure for failure in failed.to_dict("records") if failure["bot"] == bot]
    if not visit.site.shows_source:  # a traceback quotes the source
        for failure in found:
            failure.update(cause=cause_of(snapshot.run, failure["game_id"], bot), error="")
    return {
        "failures": found,
        "forfeits": len(forfeits),
        "member": snapshot.members.get(bot),
        "read": min(len(forfeits), MAX_FORFEITS),
    }


def habits(visit: Visit) -> Values:
    snapshot, bot = visit.snapshot, visit.query.bot
    game, newest = snapshot.run.game, snapshot.sides(bot, visit.query.variant)[-SAMPLE:]
    if newest.empty:
        return {"games": 0}
    excerpt = Excerpt(snapshot, newest)
    curves = summarise_timeline(excerpt, summarise_games(excerpt)).curves

    def figures() -> Iterator[tuple[str, Figure]]:
        for title in game.charts if len(curves) else ():
            if len(own := curves[curves["bot"] == bot]):
                yield title, play.over_time(title, own, [bot], game)

    means = summarise_players(excerpt).means.loc[[bot]]
    return {
        "games": len(newest),
        "conduct": means.iloc[0],
        "totals": wording.means(means[list(game.totals)]) if game.totals else None,
        "images": draw(figures),
    }


def growth(visit: Visit) -> Hashable:
    """Changes each time that the bot's games have grown by a good share."""
    snapshot, variant = visit.snapshot, visit.query.variant
    sides = snapshot.sides(visit.query.bot, variant)
    counts = len(sides), snapshot.rated(variant)[sides.index].sum()
    return snapshot.lineage, *(int(log(1 + count, GROWTH)) for count in counts)


def forfeit_count(visit: Visit) -> Hashable:
    return visit.snapshot.lineage, len(_forfeits(visit))


def diff(visit: Visit) -> Values:
    run, query = visit.snapshot.run, visit.query
    page(visit)
    with ExitStack() as archives:
        new = archives.enter_context(closing(Files(run, query.bot)))
        old = archives.enter_context(closing(Files(run, query.against))) if query.against else None
        found = list(changes(old, new))
    return {
        "changes": [change for change in found if change.state != "unchanged"],
        "is_same": bool(old)
        and len({run.manifest.bots[b].fingerprint for b in (query.bot, query.against)}) == 1,
        "unchanged": [it.name for it in found if it.state == "unchanged" and it.is_own],
    }


def rated_sides(visit: Visit) -> pd.DataFrame:
    sides = visit.snapshot.sides(visit.query.bot, visit.query.variant)
    return sides[visit.snapshot.rated(visit.query.variant)[sides.index]]


def glance_at(visit: Visit, sides: pd.DataFrame) -> BotExplanation | None:
    sample = sides.assign(bot=visit.query.bot, game_id=visit.snapshot.ids_of(sides).to_pylist())
    not_won = {visit.query.bot: int((rated_sides(visit)["score"] < 1).sum())}
    return glance_at_bots(visit.snapshot.run, sample, not_won).get(visit.query.bot)


def _forfeits(visit: Visit) -> pd.DataFrame:
    """Against itself, either side's forfeit is its own."""
    sides = visit.snapshot.sides(bot := visit.query.bot, visit.query.variant)
    forfeits = sides[sides["outcome"] == "forfeit"]
    return forfeits[(forfeits["score"] < 1) | (forfeits["opponent"] == bot)]


def tally_by(sides: pd.DataFrame, by: str) -> pd.DataFrame:
    score = sides["score"]
    counts = {name: test(score) for name, test in RESULTS.items()}
    groups = pd.DataFrame({**counts, "games": 1, "score": score}).groupby(sides[by].astype(str))
    totals = groups.sum()
    return totals.assign(score=totals["score"] / totals["games"])


def _sheet(visit: Visit, tally: pd.DataFrame, by: str) -> Sheet:
    """Each count links to those games."""

    def cell(name: str, count: int, result: str) -> str:
        wanted: Values = {"bot": visit.query.bot, by: name, "result": result}
        return visit.link(f"{count:,}", "games", **wanted) if count else "0"

    rows = [
        [
            str(number),
            printable(name),
            percent(row["score"]),
            *(cell(name, row[result], result) for result in RESULTS),
        ]
        for number, (name, row) in enumerate(
            zip(tally.index, tally.to_dict("records"), strict=True), 1
        )
    ]
    return Sheet(["#", by.capitalize(), "Score", "Wins", "Draws", "Losses"], [rows])
