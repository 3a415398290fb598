"""How long a plan with outside bots will take, known before its first game ends."""

from orchestrator.game import Game
from orchestrator.system.processes import usable_cores
from orchestrator.tournament.options import REALTIME_GAMES_PER_CORE
from orchestrator.tournament.plan import Plan

TYPICAL_SHARE = 0.25  # a typical game's length, as a share of the default tick limit


def estimate(game: Game, plan: Plan, workers: int | None) -> str | None:
    """A sentence with the expected time; None without outside bots or real-time games."""
    conditions = plan.conditions
    ticks = min(conditions.max_ticks, TYPICAL_SHARE * game.default_max_ticks)
    ticks = min(conditions.drill.ticks, ticks) if conditions.drill else ticks
    cores = max(workers if workers is not None else usable_cores(), 1)
    shared = longest = 0.0
    turns_on_port: dict[int, float] = {}
    for a, b in plan.pairs:
        realtime = conditions.realtime or a.frozen.realtime or b.frozen.realtime
        thinking = (a.frozen.seconds_per_tick + b.frozen.seconds_per_tick) * (1 + conditions.teams)
        seconds = ticks * (game.tick_seconds if realtime else thinking)
        total = seconds * len(plan) / len(plan.pairs)
        shared += total / (cores * REALTIME_GAMES_PER_CORE if realtime and workers != 0 else cores)
        longest = max(longest, seconds)
        for port in filter(None, (a.frozen.port, b.frozen.port)):
            turns_on_port[port] = turns_on_port.get(port, 0) + total
    if not longest:
        return None
    return (
        f"Expect about {_span(max(shared, longest, *turns_on_port.values()))} for {len(plan):,} "
        f"games on {cores} core{'s' * (cores > 1)}, if a game lasts {ticks:,.0f} ticks."
    )


def _span(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} hours"
