"""A bot's losses summed up: their mean accounts, and their deciding battles."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median_low, quantiles

from orchestrator.explanations.measuring import Measured, mean_of
from orchestrator.replay.review import Account, Reckoning
from orchestrator.replay.story import place_of


@dataclass(frozen=True)
class MeanAccount:
    account: str
    amount: float  # negative if it is against the bot
    low: float | None  # its 95% interval, which needs at least two observations
    high: float | None
    worst_in: int  # the losses in which it was the worst account
    reason: str  # the most usual one, if there is any
    reason_in: int  # the losses with that reason
    game_id: str  # the game and tick that show it best
    tick: int


@dataclass(frozen=True)
class Accounts:
    """The mean of some losses."""

    games: int
    force: float  # the difference that the accounts add up to
    accounts: Sequence[MeanAccount]  # worst first


@dataclass(frozen=True)
class DecidingBattles:
    """Each pair holds the bot's mean and then the enemy's."""

    games: int
    ticks: Sequence[int]  # the quartiles of their starts
    places: Mapping[str, int]  # how many began at each place, the most first
    force: tuple[float, float] | None  # in a game that has accounts
    cost: tuple[float, float]
    trade: float | None
    game_id: str  # the one that began at the median time


def mean_accounts(games: Sequence[Measured]) -> Accounts:
    """Over those of the games that have accounts."""
    reckoned = [(g, g.story.reckoning) for g in games if g.story and g.story.reckoning]
    if not reckoned:
        return Accounts(0, 0.0, [])
    names = sorted(account.name for account in reckoned[0][1].accounts)
    means = sorted((_mean_account(name, reckoned) for name in names), key=lambda mean: mean.amount)
    return Accounts(len(reckoned), fmean(r.force[0] - r.force[1] for _, r in reckoned), means)


def accounts_by(games: Sequence[Measured], key: Callable[[Measured], str]) -> dict[str, Accounts]:
    """The group with most losses first."""
    sizes = Counter(key(game) for game in games if game.story and game.story.reckoning)
    return {
        name: mean_accounts([game for game in games if key(game) == name])
        for name, _ in sizes.most_common()
    }


def deciding_battles(games: Sequence[Measured]) -> DecidingBattles | None:
    decided = [(g, g.story.deciding) for g in games if g.story and g.story.deciding]
    if not decided:
        return None
    ticks = [battle.tick for _, battle in decided]
    middle = median_low(ticks)
    first, _, last = quantiles(ticks, method="inclusive") if ticks[1:] else ticks * 3
    places = Counter(place_of(battle, game.side) for game, battle in decided)
    found = [game.story.reckoning for game, _ in decided if game.story and game.story.reckoning]
    own, enemy = (fmean(b.cost[game.side ^ team] for game, b in decided) for team in (0, 1))
    forces = [fmean(reckoning.force[team] for reckoning in found) for team in (0, 1) if found]
    return DecidingBattles(
        games=len(decided),
        ticks=[min(round(first), middle), middle, round(last)],
        places=dict(places.most_common()),
        force=(forces[0], forces[1]) if found else None,
        cost=(own, enemy),
        trade=fmean(reckoning.trade or 0 for reckoning in found) if found else None,
        game_id=decided[ticks.index(middle)][0].game_id,
    )


def _mean_account(name: str, reckoned: Sequence[tuple[Measured, Reckoning]]) -> MeanAccount:
    accounts: list[Account] = [a for _, found in reckoned for a in found.accounts if a.name == name]
    amounts = [account.amount for account in accounts]
    example, moment = reckoned[amounts.index(min(amounts))]
    reasons = Counter(account.reason for account in accounts if account.reason)
    [(reason, reason_in)] = reasons.most_common(1) or [("", 0)]
    return MeanAccount(
        name,
        *mean_of(amounts, [game for game, _ in reckoned]),
        worst_in=sum(found.accounts[0].name == name for _, found in reckoned),
        reason=reason,
        reason_in=reason_in,
        game_id=example.game_id,
        tick=moment.tick,
    )
