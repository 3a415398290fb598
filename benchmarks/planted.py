"""Plants a fault in any TinyHold bot, by tampering with its commands on their way to the engine."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from benchmarks.lineup import SERIOUS_BOTS
from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.referee import Referee
from orchestrator.explanations.measuring import Measured, measure
from orchestrator.game import Conditions, MapSource, Setup
from orchestrator.tinyhold import Bot, Entity, View, load_rules
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.match import DEFAULT_MAP, DEFAULT_MAX_TICKS
from orchestrator.tinyhold.playback.recording import RecordedResult
from orchestrator.tinyhold.setups import engine_for
from orchestrator.tournament.bots.in_process import new_bot
from orchestrator.tournament.bots.naming import BotName
from tinyhold_bots.spears import SPEARMEN, Spears

Command = dict[str, Any]
Memory = dict[object, int]  # a plant's own notes during one game
Plant = Callable[[View, list[Command], Memory], Iterable[Command]]

HALLS = ("barracks", "archery", "monastery")
RULES = msgspec.json.encode(load_rules(None)).decode()


def no_farms(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    return [c for c in commands if c.get("what") != "farm"]


def two_farms(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    return [c for c in commands if c.get("what") != "farm" or view.pop_cap < 20]


def late_farms(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    if view.pop < view.pop_cap:
        memory["had room"] = view.tick
    return commands if view.tick > memory["had room"] + 400 else no_farms(view, commands, memory)


def slow_halls(view: View, commands: list[Command], memory: Memory) -> Iterator[Command]:
    for c in commands:
        if c["kind"] != "train" or c["what"] == "pawn":
            yield c
        elif view.tick >= memory.get(c["building"], 0):
            memory[c["building"]] = view.tick + 1000
            yield c


def trains_in_fits(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    return [c for c in commands if c["kind"] != "train" or view.tick % 900 < 100]


def few_soldiers(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    is_enough = view.count("army") >= 4
    return [c for c in commands if c["kind"] != "train" or c["what"] == "pawn" or not is_enough]


def forgotten_pawns(view: View, commands: list[Command], memory: Memory) -> Iterator[Command]:
    for pawn in view.own("pawn"):
        memory.setdefault(pawn, len(memory))
    forgotten = [pawn for pawn in view.own("pawn") if memory[pawn] % 3 == 2]
    for c in commands:
        yield from _without([c], forgotten) if c["kind"] == "gather" else [c]


def slow_foreman(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    return [c for c in commands if c["kind"] != "gather" or view.tick % 1500 < 64]


def strikes(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    if view.tick % 1000 < 600:
        return commands
    gatherers = [pawn for pawn in view.own("pawn") if pawn.order == "gather"]
    return [*(c for c in commands if c["kind"] != "gather"), *_order("stop", gatherers)]


def hoards(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    if view.tick < 600 or view.players[view.slot]["gold"] > 700:
        return commands
    return [c for c in commands if c.get("what") in (None, "pawn", "farm")]


def one_hall(view: View, commands: list[Command], memory: Memory) -> Iterator[Command]:
    halls = view.own(HALLS)
    yield from (c for c in commands if c.get("what") not in HALLS or not halls)
    for hall in halls:  # the bot itself may be waiting for the halls that it ordered
        if hall.built and not hall.queued and not any(c["kind"] == "train" for c in commands):
            unit = view.rules["buildings"][hall.type]["trains"][0]
            yield {"kind": "train", "building": hall.id, "what": unit}


def trickles(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    army = view.own("army")
    idle = [soldier for soldier in army if soldier.order == "idle" and view.tick > 2500]
    return [*_without(commands, army), *_attack(idle, view.nearest_enemy(view.home, "building"))]


def never_strikes(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    """Soldiers walk after the enemy, where they should attack."""
    for soldier in view.own("army"):
        if near := view.enemies_near(soldier, 8, "army"):
            commands += _order("move", [soldier], to=_point(near[view.turn % len(near)]))
    return commands


def attacks_in_threes(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    army = view.own("army")
    idle = [soldier for soldier in army if soldier.order == "idle"]
    target = view.nearest_enemy(view.home, "building") if len(idle) >= 3 else None
    return [*_without(commands, army), *_attack(idle, target)]


def exposed_pawns(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    """Every third pawn works at the enemy's mine, once there are soldiers to kill it."""
    mine = view.nearest_mine(view.enemy_homes[0])
    if mine is None or not view.count_enemies("army"):
        return commands
    exposed = [pawn for pawn in view.own("pawn") if pawn.uid % 3 == 0]
    astray = [pawn for pawn in exposed if pawn.target_id != mine.id]
    return [*_without(commands, exposed), *_order("gather", astray, target=mine.id)]


def no_guard(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    """Soldiers at home hold their ground while raiders are there. It is played against `Raider`."""
    if not view.enemies_near(view.home, 16, "army"):
        return commands
    guard = view.own_near(view.home, 25, "army")
    return [*_without(commands, guard), *_order("hold", [u for u in guard if u.order != "hold"])]


def stays_home(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    if view.enemies_near(view.home, 18, "army"):
        return [*commands, *_attack(view.own("army"), view.nearest_enemy(view.home, "army"))]
    army = view.own("army")
    strays = [unit for unit in army if view.distance(unit, view.home) > 10 and not unit.walking]
    return [*_without(commands, army), *_attack(strays, view.nearest(view.own(), view.home))]


def no_orders(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    return _without(commands, view.own("army"))


def halts_midway(view: View, commands: list[Command], memory: Memory) -> Iterable[Command]:
    there = view.enemy_homes[0]
    army = view.own("army")
    halted = [u for u in army if 2 * view.distance(u, view.home) > view.distance(u, there)]
    return [*_without(commands, halted), *_order("stop", [u for u in halted if u.goal])]


PLANTS: dict[str, tuple[Plant, ...]] = {
    "population-blocked": (no_farms, two_farms, late_farms),
    "idle-production": (slow_halls, trains_in_fits, few_soldiers),
    "idle-workers": (forgotten_pawns, slow_foreman, strikes),
    "unspent-goods": (hoards, one_hall),
    "bad-fights": (trickles, never_strikes, attacks_in_threes),
    "raided-workers": (exposed_pawns, no_guard),
    "stalled-army": (stays_home, no_orders, halts_midway),
}


class Raider(Spears):
    """Sends its spearmen after the enemy's pawns, a few at a time."""

    def on_turn(self, view: View) -> None:
        self.workforce.gather(self.wood_percent)
        if not self.town.build_up(("barracks",), 2) and not self.town.keep_up(3):
            self.town.train_army(SPEARMEN)
            self.town.train_workers(self.workers)
            self.town.build_up(("barracks",) * 2)
        army, prey = view.own("army"), [pawn for pawn in view.enemies("pawn") if not pawn.hidden]
        is_pack = len(view.own_near(view.home, 15, "army")) >= 3
        for unit in army:
            if unit.order == "idle" and (is_pack or view.distance(unit, view.home) > 15):
                view.attack(unit, view.nearest(prey or view.enemies("building"), unit))


class Recorded(NamedTuple):
    setup: Setup
    commands: bytes
    ticks: int
    score_a: float


def play(
    bots: tuple[BotName, BotName],
    seed: int,
    plant: Plant | None = None,
    map_name: str = DEFAULT_MAP,
    teams: bool = False,
    rules: str = RULES,
) -> Recorded:
    """One game, with the fault in slot 0."""
    setup = Setup(MapSource(map_name), seed, Conditions(rules, DEFAULT_MAX_TICKS, teams))
    engine = engine_for(setup)
    players = [new_bot("tinyhold", bots[slot % 2]) for slot in range(engine.players)]
    if plant:
        players[0] = tampered = _Tampered(players[0], plant, engine)
    referee = Referee(engine, players)
    referee.run()
    for failure in referee.failures.values():
        raise failure
    records = [engine.record(slot) for slot in range(engine.players)]
    if plant:
        # The engine's record also holds the commands that were taken out, so write a clean one.
        clean = engine_for(setup, msgspec.msgpack.encode(records), [0])
        for tick, command in tampered.sent:
            clean.advance(tick)
            clean.submit(0, command)
        records[0] = clean.record(0)
    score = 0.5 if engine.winner is None else 1 - engine.winner
    return Recorded(setup, msgspec.msgpack.encode(records), engine.tick, score)


def measured(
    bot: BotName,
    plant: Plant | None,
    seeds: range,
    opponents: Sequence[BotName] = SERIOUS_BOTS,
    rules: str = RULES,
) -> list[Measured]:
    """A game for each seed, against each opponent in turn."""
    games = []
    for seed in seeds:
        opponent = Raider if plant is no_guard else opponents[seed % len(opponents)]
        setup, commands, ticks, score = play((bot, opponent), seed, plant, rules=rules)
        outcome = "draw" if score == 0.5 else "decided"
        row = RecordedResult(str(seed), str(bot), str(opponent), score, outcome, ticks)
        review = GAME.review(setup, commands, ticks)
        games.append(measure(review, row, DEFAULT_MAP, seed, GAME.tick_seconds)[0])
    return games


class _Tampered(Bot):
    def __init__(self, bot: Bot, plant: Plant, engine: Engine) -> None:
        self.bot, self.plant, self.engine = bot, plant, engine
        self.every_turns = bot.every_turns
        self.memory: Memory = {}
        self.sent: list[tuple[int, Command]] = []

    def on_start(self, view: View) -> None:
        self.bot.on_start(view)

    def on_turn(self, view: View) -> None:
        self.bot.on_turn(view)
        for command in list(self.plant(view, self.engine.take_commands(0), self.memory)):
            if self.engine.submit(0, command) is None:
                self.sent.append((view.tick, command))


def _without(commands: list[Command], units: list[Entity]) -> Iterator[Command]:
    ids = {unit.id for unit in units}
    for command in commands:
        if "units" not in command:
            yield command
        elif others := [unit for unit in command["units"] if unit not in ids]:
            yield command | {"units": others}


def _order(kind: str, units: list[Entity], **fields: object) -> list[Command]:
    return [{"kind": kind, "units": [unit.id for unit in units], **fields}] if units else []


def _attack(units: list[Entity], target: Entity | None) -> list[Command]:
    if target is None:
        return []
    x, y = target.tile
    return _order("attack-move", units, to={"tx": x, "ty": y}, sweep=True)


def _point(entity: Entity) -> dict[str, int]:
    return {"x": entity.x, "y": entity.y}
