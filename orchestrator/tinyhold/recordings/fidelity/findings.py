"""Turns observations into a recorded value, a simulated one, and a verdict."""

from collections.abc import Sequence
from math import prod, sqrt
from statistics import fmean, median, stdev
from typing import Literal, NamedTuple

from scipy.special import stdtr

from orchestrator.tinyhold.recordings.fidelity.clues import Blow, Clues
from orchestrator.tinyhold.recordings.fidelity.episodes import Episode
from orchestrator.tinyhold.recordings.fidelity.topics import Topic

Verdict = Literal["agrees", "differs", "unclear", "not seen"]

MARGIN = 0.05  # of the simulated value
BY_CHANCE = 0.001  # the most that an alarm may be due to chance
FEWEST = 3  # observations for a verdict on something that varies
FEWEST_TO_FIT, MOST_TO_FIT = 5, 24
MAX_RANGE = 8192  # the most that the rules allow


class Finding(NamedTuple):
    name: str
    recorded: float | None
    simulated: float | None
    observations: int
    verdict: Verdict
    is_lower_bound: bool = False  # the recorded value is the most that was seen


def compared(name: str, pairs: Sequence[tuple[float, float | None]], blur: float) -> Finding:
    """Each pair holds a recorded value, and the simulated one if the fork showed the same thing."""
    whole = [(recorded, simulated) for recorded, simulated in pairs if simulated is not None]
    if not whole:
        seen = fmean(recorded for recorded, _ in pairs) if pairs else None
        return Finding(name, seen, None, len(pairs), "unclear" if pairs else "not seen")
    recorded, simulated = map(fmean, zip(*whole, strict=True))
    verdict: Verdict = "unclear"
    if len(whole) >= FEWEST:
        gap = abs(recorded - simulated)
        error = stdev(a - b for a, b in whole) / sqrt(len(whole))
        if gap <= max(MARGIN * simulated, blur):
            verdict = "agrees"
        elif not error or 2 * stdtr(len(whole) - 1, -gap / error) < BY_CHANCE:
            verdict = "differs"
    return Finding(name, recorded, simulated, len(whole), verdict)


def read_off(name: str, values: Sequence[float], simulated: int) -> Finding:
    """For a number that each observation shows exactly. Most of them must show the same one."""
    if not values:
        return Finding(name, None, simulated, 0, "not seen")
    recorded = round(median(values))
    like_it = sum(abs(value - recorded) <= max(MARGIN * recorded, 1) for value in values)
    verdict = _verdict(recorded == simulated) if 2 * like_it > len(values) else "unclear"
    return Finding(name, recorded, simulated, len(values), verdict)


def limit(name: str, most: int, refusals: int, simulated: int) -> Finding:
    """A limit shows only if it is passed, or if the game refuses to go past it."""
    if most > simulated or refusals >= FEWEST:
        verdict = _verdict(most == simulated)
        return Finding(name, most, simulated, max(refusals, 1), verdict, refusals < FEWEST)
    return Finding(name, most or None, simulated, 0, "not seen", True)


def queue_limit(clues: Clues, simulated: int) -> Finding:
    return limit("queueLimit", clues.longest_queue, clues.refusals[clues.longest_queue], simulated)


def least_damage(blows: Sequence[Blow], simulated: int) -> Finding:
    """It shows when blows that should have been weaker all do the same damage."""
    least = round(min((blow.damage for blow in blows), default=0))
    telling = [blow for blow in blows if blow.low < max(least, 1)]

    def below(damage: int, blow: Blow) -> float:
        return min(max(damage - blow.low, 0) / (blow.high - blow.low + 1), 1)

    is_floor = least == 0 or prod(1 - below(least, blow) for blow in telling) < BY_CHANCE
    piled_up = sum(blow.damage == least for blow in telling)
    expected = sum(below(least + 1, blow) for blow in telling)
    if not is_floor or piled_up < max(expected / 2, FEWEST):
        return Finding("minDamage", None, simulated, 0, "not seen")
    return Finding("minDamage", least, simulated, len(telling), _verdict(least == simulated))


def fitted(topic: Topic, episodes: Sequence[Episode], simulated: int) -> Finding:
    """Find the value of the topic's rule under which forks come closest to the episodes.

    A unit thinks only now and then, so it lags the rule by up to `topic.blur`, and a whole range of
    values may fit equally well. The middle of that range is taken.
    """
    name, lag = topic.name, int(topic.blur)
    if not episodes:
        return Finding(name, None, simulated, 0, "not seen")
    usual = round(median(episode.recorded for episode in episodes))
    typical = [episode for episode in episodes if abs(episode.recorded - usual) <= lag]
    if len(typical) < FEWEST_TO_FIT or 2 * len(typical) <= len(episodes):
        return Finding(name, None, simulated, len(episodes), "unclear")

    def misfit(value: int) -> float:
        results = [(one.recorded, one.simulated({name: value})) for one in typical[:MOST_TO_FIT]]
        return fmean(lag if b is None else min(abs(a - b), lag) for a, b in results)

    step = lag // 12
    values = range(max(usual - lag, 1), min(usual + lag // 2, MAX_RANGE), step)
    misfits = {value: misfit(value) for value in values}
    if (least := min(misfits.values(), default=lag)) > 0.75 * lag:
        return Finding(name, None, simulated, len(episodes), "unclear")
    best = [value for value in values if misfits[value] <= least + step / 10]
    recorded = round(fmean(best))
    is_same = best[0] - step < simulated < best[-1] + step
    is_same |= abs(recorded - simulated) <= MARGIN * simulated
    return Finding(name, recorded, simulated, len(typical), _verdict(is_same))


def _verdict(is_same: bool) -> Verdict:
    return "agrees" if is_same else "differs"
