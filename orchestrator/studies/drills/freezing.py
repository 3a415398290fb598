"""From a drill's name to the conditions that hold it, frozen."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from orchestrator.bot import make_bot
from orchestrator.drill import BaseDrill, Moment, drill_class_of, running_drill
from orchestrator.errors import ArenaError
from orchestrator.game import Conditions, FrozenDrill, Game, MapSource, Setup
from orchestrator.studies.drills.naming import DrillName, code_of, stored_moment, with_drills
from orchestrator.text import digest
from orchestrator.tournament.bots.entrant import checked_settings
from orchestrator.tournament.options import MAX_TICKS, check_range, make_conditions
from orchestrator.tournament.plan import MapNames, find_maps


class FoundDrill(NamedTuple):
    conditions: Conditions
    maps: Sequence[MapSource]
    opponent: str | None  # as in --bots


def sample_of(game: Game, setup: Setup) -> Setup:
    """An ordinary game on which to time outside bots."""
    if not setup.conditions.drill:
        return setup
    conditions = replace(setup.conditions, max_ticks=game.default_max_ticks, drill=None)
    return Setup(game.find_map(game.default_map), setup.seed, conditions)


def find_drill(
    game: Game,
    given: DrillName,
    maps: MapNames | None = None,
    rules: str | os.PathLike[str] | None = None,
    max_ticks: int | None = None,
    online: bool = False,
    realtime: bool = False,
) -> FoundDrill:
    """This executes the drill's file."""
    host, code = with_drills(game), code_of(game, given)
    with running_drill(code.name):
        found = drill_class_of(code.file, code.content, host.drill_class)
        parameters = found.parameters()
        settings = sorted(checked_settings(code.name, parameters, code.settings, "drill").items())
        drill: BaseDrill = make_bot(found, dict(settings))
    name = ":".join(filter(None, [code.name, ",".join(f"{k}={v}" for k, v in settings)]))
    _check_attributes(name, drill)
    limit = MAX_TICKS if max_ticks is None else max_ticks
    conditions = make_conditions(game, rules, limit, online=online, realtime=realtime)
    start = stored_moment(game, drill.start).moment if isinstance(drill.start, str) else drill.start
    if start is None:
        sources = find_maps(game, drill.map if maps is None else maps, host.find_drill_map)
    elif maps is None and rules is None and max_ticks is None:
        sources = [MapSource(start.map)]
        conditions = replace(
            conditions, rules=start.rules, teams=start.teams, online=start.online or online
        )
    else:
        raise ArenaError(
            f"The drill {name} goes on from a given game, so it takes no --maps, --rules "
            "or --max-ticks."
        )
    position = start.position if start else b""
    changed = [(key, value) for key, value in settings if value != parameters[key].default]
    frozen = FrozenDrill(
        name=name,
        fingerprint=digest(code.digest, changed, position),
        file=code.file,
        code=code.content,
        settings=tuple(settings),
        ticks=int(drill.ticks),
        side=int(drill.side) if drill.opponent else None,
        position=position,
        stored_line=code.stored_line,
    )
    return FoundDrill(replace(conditions, drill=frozen), sources, drill.opponent)


def _check_attributes(name: str, drill: BaseDrill) -> None:
    check_range(f"`ticks` of the drill {name}", drill.ticks, 1, MAX_TICKS)
    check_range(f"`side` of the drill {name}", drill.side, 0, 1)
    for attribute, kind in (("map", str), ("opponent", str), ("start", str | Moment)):
        if not isinstance(value := getattr(drill, attribute), kind | None):
            raise ArenaError(
                f"`{attribute}` of the drill {name} must be a name, not {value!r:.60}."
            )
