"""What a user can choose about games, with the defaults and limits."""

import json
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike
from pathlib import Path

from orchestrator.errors import ArenaError
from orchestrator.game import ChecksConditions, Conditions, Game

RESULTS = Path("results")
DEFAULT_SEEDS = 50
FIRST_SEED = 1
MAX_SEEDS = 10_000_000
MAX_TICKS = 10_000_000
MAX_WORKERS = 4096
REALTIME_GAMES_PER_CORE = 5  # such a game mostly waits


@dataclass(frozen=True)
class Limits:
    """What a bot may use before it forfeits. Games in the caller's own process have no limits."""

    turn_timeout: float = 10.0  # seconds for one call into a bot
    memory_limit: float = 2.0  # GB for the process of each Python bot

    def __post_init__(self) -> None:
        check_range("--turn-timeout", self.turn_timeout, 0.01, 86_400)
        check_range("--memory-limit", self.memory_limit, 0.25, 4096)

    @property
    def import_timeout(self) -> float:
        return 3 * self.turn_timeout + 5


def make_conditions(
    game: Game,
    rules: str | PathLike[str] | None = None,
    max_ticks: int | None = None,
    teams: bool = False,
    online: bool = False,
    realtime: bool = False,
) -> Conditions:
    max_ticks = game.default_max_ticks if max_ticks is None else max_ticks
    check_range("--max-ticks", max_ticks, 1, MAX_TICKS)
    loaded = game.load_rules(None if rules is None else Path(rules))
    canonical = json.dumps(loaded, sort_keys=True, separators=(",", ":"))
    conditions = Conditions(canonical, int(max_ticks), bool(teams), bool(online), bool(realtime))
    if isinstance(game, ChecksConditions):
        game.check_conditions(conditions)
    return conditions


def check_range(option: str, value: float, low: float, high: float) -> None:
    """If `low` is an int, the value must be an integer too."""
    kind, wanted = (Integral, "a whole number") if isinstance(low, int) else (Real, "a number")
    if not issubclass(type(value), kind):
        raise ArenaError(f"{option} must be {wanted}, not {value!r}.")
    if not low <= value <= high:
        raise ArenaError(f"{option} must be from {low:,} to {high:,}, not {value}.")
