"""No argument crashes the process: each call returns, or raises an ordinary exception."""

import contextlib
import itertools
import random

import pytest

from core_ext.tinyhold.engine import Engine
from orchestrator.errors import ArenaError
from orchestrator.tinyhold import Entity, Match, View, load_rules
from tests.tinyhold import chaos

REFUSALS = (ArenaError, ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError)
REFUSALS += (ValueError,)


def busy_match(dice):
    layout, stage = chaos.random_layout(dice, 2), chaos.random_stage(dice, 2)
    match = chaos.staged(layout, stage, max_ticks=3000)
    entities = match.snapshot()["entities"]
    for slot in (0, 1) * 20:
        match.command(slot, chaos.random_command(dice, entities, slot))
    return match.step(40)


def call_everything(dice, subject, arguments):
    """Returns how many calls were answered."""
    answered = 0
    for name in dir(subject):
        if name.startswith("_") and name not in ("__init__", "__repr__"):
            continue
        for count in [0, *[1, 2, 3] * 25, *[4, 5] * 5]:
            with contextlib.suppress(*REFUSALS):
                getattr(subject, name)(*dice.choices(arguments, k=count))
                answered += 1
    return answered


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("part", ["match", "engine", "view", "unit", "tree"])
def test_every_method_bears_any_arguments(part, seed):
    dice = random.Random(seed)
    match = busy_match(dice)
    view = match.view(0)
    unit, tree = view.own("unit")[0], view.nearest_tree(view.home)
    subject = {"match": match, "engine": match.engine, "view": view, "unit": unit, "tree": tree}
    sensible = [unit, tree, view.own(), view.own()[0], view.enemies()[-1], view, match.engine]
    if seed % 2:
        match.command(0, {"kind": "surrender"})
        match.step()
    assert call_everything(dice, subject[part], chaos.WILD + sensible * 2)
    assert match.step(50).clone().state_hash == match.state_hash


def test_objects_that_were_never_set_up_refuse_their_calls():
    dice = random.Random(0)
    blank = Engine.__new__(Engine)
    for subject in (blank, Match.__new__(Match), Match.of(blank), Entity(busy_match(dice).engine)):
        call_everything(dice, subject, [*chaos.WILD, blank])
    for use in (blank.clone, Match.of(blank).snapshot, lambda: View(blank, 0)):
        with pytest.raises((RuntimeError, ValueError)):
            use()


def test_a_wild_layout_is_refused_or_played():
    layout, played = chaos.random_layout(random.Random(0), 2), 0
    places = [[(x, y), (9, 9)] for x in chaos.WILD for y in (0, 1, 9, 26)]
    for field, value in itertools.product(layout._fields, chaos.WILD + places):
        with contextlib.suppress(*REFUSALS):
            played += Match(layout._replace(**{field: value})).step(10).tick == 10
    assert played


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"width": 257}, "sides must be from 1 to 256"),
        ({"tiles": b"\0"}, "has 1 tiles"),
        ({"tiles": b"\7" * chaos.WIDTH * chaos.HEIGHT}, "GROUND, TREE"),
        ({"mines": itertools.repeat((9, 9))}, "at most 1024 mines"),
        ({"mines": [(5, 6)]}, "overlaps"),
        ({"spawns": [(0, 0), (9, 9)]}, "reaches off the map"),
    ],
)
def test_a_bad_layout_names_its_fault(change, cause):
    with pytest.raises(ValueError, match=cause):
        Match(chaos.random_layout(random.Random(0), 2)._replace(**change))


def test_wild_rules_are_refused_or_played():
    dice, rules, refused = random.Random(0), load_rules(), 0
    layout = chaos.random_layout(dice, 2)
    for section, key in list(chaos.leaves(rules)):
        old = section[key]
        for section[key] in dice.sample(chaos.WILD, 4):
            try:
                Match(layout, rules=rules).step(10)
            except ArenaError:
                refused += 1
        section[key] = old
    assert refused > 500


def test_a_damaged_record_is_refused_or_played():
    dice, refused = random.Random(0), 0
    record = busy_match(dice).engine.record(0)
    layout = chaos.random_layout(random.Random(0), 2)
    for attempt in range(600):
        damaged = bytearray(record[: dice.choice([len(record), dice.randrange(1, len(record))])])
        for _ in range(dice.randrange(4)):
            damaged[dice.randrange(len(damaged))] = dice.choice([0, 4, 10, 127, 255])
        engine = Match(layout).engine
        try:
            engine.load_record(0, bytes(damaged))
        except ValueError:
            refused += 1
            continue
        engine.advance(100) if attempt % 2 else engine.take_commands(0)
    assert 100 < refused < 500
