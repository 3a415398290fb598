"""Tuxánci's part of a replay: what the two players see between them, as a Film."""

from array import array

from core_ext.reel import Reel
from core_ext.tuxanci.chronicle import find_kills
from core_ext.tuxanci.engine import Engine
from core_ext.tuxanci.names import KIND_NAMES, NO_BONUS
from core_ext.tuxanci.view import View
from orchestrator.replay.film import Detail, Film, Look, frame_step
from orchestrator.tuxanci import looks
from orchestrator.tuxanci.rules import TICK_SECONDS

_GAUGES = {"Points": "points", "Deaths": "deaths", "Rounds fired": "fired", "Items": "pickups"}
_DETAILS = (
    Detail("Gun", KIND_NAMES),
    Detail("Rounds"),
    Detail("Bonus", KIND_NAMES),
    Detail("Killed by", ("itself", "the enemy")),
    Detail("With", KIND_NAMES),
)
_KILL_TICKS = round(1 / TICK_SECONDS)  # for which a kill is shown


class _Camera:
    def __init__(self, engine: Engine, ticks: int) -> None:
        self.engine, self.reel, self.readings = engine, Reel(), array("i")
        self.views = [View(engine, slot) for slot in engine.slots]
        self._things: dict[object, int] = {}
        # A shot at point-blank range is fired and spent within one tick, so no frame holds it.
        self._kills: list[list[tuple[int, int, int]]] = [[] for _ in self.views]  # by victim
        for tick, victim, killer, gun, *_ in find_kills(engine.clone(), ticks)[0]:
            self._kills[victim].append((tick, killer, gun))

    def capture(self) -> None:
        tick, before, self._things = self.engine.tick, self._things, {}
        slots = {view.me.id: view.slot for view in self.views}

        def thing(key: object) -> int:
            self._things[key] = before.pop(key) if key in before else self.reel.new_thing()
            return self._things[key]

        self.readings.append(tick)
        for view in self.views:
            view.update()
        for view in self.views:
            totals, me = self.engine.totals(view.slot), view.me
            self.readings.extend(totals[name] for name in _GAUGES.values())
            deaths, place = totals["deaths"], (me.x, me.y)
            tux = thing((me.id, me.alive, deaths))
            if me.alive:
                look = looks.TUX.get((me.bonus, me.facing), looks.TUX[NO_BONUS, me.facing])
                details = me.gun, me.rounds, me.bonus
                self.reel.show(tick, tux, place, look, view.slot, health=1, details=details)
                continue
            died, killer, gun = self._kills[view.slot][deaths - 1]
            cause = -1, -1, -1, int(killer != view.slot), gun
            self.reel.show(tick, tux, place, looks.CORPSE, view.slot, details=cause)
            if tick < died + _KILL_TICKS:
                other = self.views[killer].me
                for look, at in ((looks.KILL, place), (looks.KILLER, (other.x, other.y))):
                    self.reel.show(tick, thing((me.id, deaths, "mark", look)), at, look, killer)
        for item in self.views[0].items():
            place, slot = (item.x, item.y), slots.get(item.author, -1)
            self.reel.show(tick, thing(item.id), place, item.kind, slot)
        # A laser's pulses lie on top of each other, and one of them is enough.
        shots = {(s.x, s.y, s.dx, s.dy): s for view in self.views for s in view.shots()}
        for shot in {shot.id: shot for shot in shots.values()}.values():
            look, slot = looks.SHOT_BY_SIZE[shot.width, shot.height], slots.get(shot.author, -1)
            self.reel.show(tick, thing((shot.id, shot.dx, shot.dy)), (shot.x, shot.y), look, slot)
        for gone in before.values():
            self.reel.remove(tick, gone)

    def film_blocks(self) -> list[Look]:
        layout, all_looks = self.engine.field.layout, list(looks.LOOKS)
        blocks = [("teleport pad", looks.PAD, box, 0) for box in layout.teleports]
        blocks += [("wall", looks.WALL, box, 0) for box in layout.walls]
        blocks += [("pipe", looks.PIPE, pipe.box, pipe.mouth) for pipe in layout.pipes]
        unnamed = {"teleport pad", "pipe"}  # not yet shown in the legend
        for name, colour, box, mouth in blocks:
            centre = box.x + box.width // 2, box.y + box.height // 2
            self.reel.show(0, self.reel.new_thing(), centre, len(all_looks))
            all_looks.append(looks.block_look(name, colour, box, mouth, name in unnamed))
            unnamed.discard(name)
        return all_looks


def film_record(engine: Engine, ticks: int) -> Film:
    """Simulate the commands that the engine holds."""
    camera, layout, step = _Camera(engine, ticks), engine.field.layout, frame_step(ticks, 1)
    all_looks = camera.film_blocks()
    camera.capture()
    while engine.tick < ticks and engine.outcome is None:
        engine.advance(min(engine.tick + step, ticks))
        camera.capture()
    width, height = -(-layout.width // looks.TILE), -(-layout.height // looks.TILE)
    return Film(
        width=width,
        height=height,
        tile=looks.TILE,
        ground=bytes(width * height),
        ground_colours=[looks.FLOOR],
        looks=all_looks,
        rows=camera.reel.rows(),
        slots=len(camera.views),
        gauges=list(_GAUGES),
        readings=camera.readings.tobytes(),
        tick_seconds=TICK_SECONDS,
        state_hash=engine.state_hash,
        details=_DETAILS,
        scoreboard=[[name] for name in _GAUGES],
        speed=1,  # a bullet crosses the screen in a second
    )
