"""Where each bot of a tournament loses, with the games that show it."""

from collections.abc import Iterator

from orchestrator.analysis.losses import Weakness, Worst, weaknesses
from orchestrator.analysis.summaries import Games
from orchestrator.explanations.bot_explanation import glance_at_bots
from orchestrator.report.parts import Item, Section
from orchestrator.report.wording import percent
from orchestrator.store.stored_run import StoredRun
from orchestrator.text import counted, joined


def loss_sections(run: StoredRun, games: Games) -> Iterator[Section]:
    not_won = games.results[games.results.index.get_level_values("score") < 1].groupby("bot").sum()
    explanations = glance_at_bots(run, games.sample, {str(bot): n for bot, n in not_won.items()})
    for bot, weakness in weaknesses(games).items():
        sentences = [" ".join(_weak_spots(bot, weakness, len(games.ratings.maps)))]
        items, command = [], ""
        if found := explanations.get(bot):
            sentences.append(found.headline)
            items = [Item(found.sentence(p), p.game_id, p.tick) for p in found.points]
            command = found.command
        for loss in weakness.losses:
            minutes = loss.ticks * run.game.tick_seconds / 60
            where = f"against {loss.opponent} on {loss.map}, seed {loss.seed}"
            items.append(Item(f"{loss.why}: {where}, after {minutes:.1f} minutes.", loss.game_id))
        yield Section(bot, sentences=tuple(sentences), command=command, items=tuple(items))


def _weak_spots(bot: str, weakness: Weakness, maps: int) -> Iterator[str]:
    if losing := list(map(_score_against, weakness.losing_match_ups)):
        scores = joined(losing)
        yield f"Losing match-ups: {bot} scores {scores}."
    elif weakness.opponent:
        yield f"No losing match-up: at worst, {bot} scores {_score_against(weakness.opponent)}."
    if maps > 1:
        worst = weakness.map
        games = counted(worst.games, "game")
        yield f"On its worst map, {worst.name}, it scores {percent(worst.score)} ({games})."
    if not weakness.losses:
        yield "It lost no game."


def _score_against(opponent: Worst) -> str:
    return f"{percent(opponent.score)} against {opponent.name} ({counted(opponent.games, 'game')})"
