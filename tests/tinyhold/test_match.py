"""Making a Match from names, staging on the blank map, and pickling."""

import copy
import pickle
import random
import subprocess
import sys
from pathlib import Path

import pytest

import orchestrator
from core_ext.tinyhold.pickling import rebuild_engine
from orchestrator.errors import ArenaError
from orchestrator.installed import installed_bots
from orchestrator.tinyhold import Entity, Match
from orchestrator.tinyhold.game import GAME
from tests.tinyhold import chaos
from tinyhold_bots.expert import Expert
from tinyhold_bots.rush import Rush

FIELDS = [name for name in dir(Entity) if not name.startswith("_")]
SOURCE = """
from tinyhold_bots.rush import Rush

class Mine(Rush):
    mark = {}
"""


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


def fields(entities):
    return [{name: getattr(entity, name) for name in FIELDS} for entity in entities]


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (path := Path("bots/mine.py")).parent.mkdir()
    path.write_text(SOURCE.format(1))
    return path


def test_a_bot_may_be_an_instance_a_class_a_name_or_a_path(mine):
    def game(*bots):
        return Match("random-open-32", 5, bots=bots).step(3000).state_hash

    usual = game(Rush(), Expert())
    for bot in (Rush, "rush", "mine", "bots/mine.py", mine):
        assert game(bot, "expert") == usual
    assert game("mine:workers=5", Expert) == game(Rush(workers=5), Expert) != usual


def test_an_edited_file_plays_as_it_is_now(mine):
    before = Match("blank", bots=["mine", None])
    mine.write_text(SOURCE.format(2))
    assert (before.bots[0].mark, before.clone(["mine", None]).bots[0].mark) == (1, 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bots": ["rushh", None]}, "Did you mean 'rush'"),
        ({"bots": ["rush:wav=1", None]}, "no parameter 'wav'"),
        ({"bots": ["rush:wave=99", None]}, "from 1 to 30"),
        ({"bots": [int, None]}, "not a name, a path or a class"),
        ({"bots": "rush,expert"}, "a list"),
        ({"bots": [3, None]}, "3 is not a bot"),
        ({"seed": "1"}, "whole number .* not '1'"),
        ({"map": "blank", "seed": 1.5}, "whole number .* not 1.5"),
        ({"map": "blank-5"}, "N from 32 to 256"),
        ({"map": "blank", "players": 3}, "2 or 4 players"),
        ({"map": "blank", "players": 5}, "2 or 4 players"),
    ],
)
def test_a_mistake_is_named(options, cause):
    with pytest.raises(ArenaError, match=cause):
        Match(**options)


@pytest.mark.parametrize(("name", "size", "players"), [("blank", 64, 2), (" Blank-32", 32, 4)])
@pytest.mark.parametrize("castle", [3, 4, 8])
def test_the_blank_map_holds_only_castles(name, size, players, castle):
    rules = {"buildings": {"castle": {"size": {"w": castle, "h": castle}}}, "start": {"gold": 7}}
    match = Match(name, players=players, rules=rules).step(100)
    view = match.view(0)
    assert [shown["type"] for shown in match.snapshot()["entities"]] == ["castle"] * players
    assert (view.width, view.height, view.gold, match.outcome) == (size, size, 7, None)
    grid = view.passable_grid()
    assert (~grid).sum() == players * castle**2
    assert (grid == grid[::-1, ::-1]).all()


@pytest.mark.parametrize("name", sorted(installed_bots(GAME)))
def test_a_pickled_match_plays_on_with_its_bots(name):
    def start():
        return Match("random-open-48", 4, bots=[name, "archers"], max_ticks=5000)

    whole, match = start().play(), start()
    for ticks in (0, 3, 1500, 1801, 900):
        match = pickled(match.step(ticks))
    match.play()
    assert (match.state_hash, match.outcome) == (whole.state_hash, whole.outcome)
    for slot in (0, 1):
        assert match.engine.record(slot) == whole.engine.record(slot)
        assert match.engine.totals(slot) == whole.engine.totals(slot)


@pytest.mark.parametrize("seed", range(12))
def test_a_copy_shows_the_same_and_obeys_the_same(seed):
    dice, players = random.Random(seed), 2 + 2 * (seed % 2)
    rules = chaos.extreme_rules(dice) if seed % 4 == 3 else None
    layout, stage = chaos.random_layout(dice, players), chaos.random_stage(dice, players)
    match = chaos.staged(layout, stage, seed=seed, online=seed % 3 == 0, rules=rules)
    twin = pickled(match)
    for duplicate in (pickled, copy.deepcopy) * 3:
        entities = match.snapshot()["entities"]
        for slot in [*range(players)] * 8:
            command = chaos.random_command(dice, entities, slot)
            assert twin.command(slot, command) == match.command(slot, command)
        views = match.view(0), twin.view(0)
        held, twins = (view.own() + view.enemies() + view.trees()[:3] for view in views)
        twin, twins = duplicate((twin, twins))  # with the commands still waiting
        ticks = dice.randint(1, 90)
        assert twin.step(ticks).snapshot() == match.step(ticks).snapshot()
        twin, twins = duplicate((twin, twins))  # now with some of them dead
        assert fields(twins) == fields(held)
        assert all(twin.view(0).entity(one.id) is one for one in twins if one.alive)


def test_what_was_ordered_in_this_turn_stays_spent_and_taken():
    match = Match("random-open-64", 1)
    view = match.view(0)
    view.build(view.own("pawn"), "farm", view.find_site("farm", view.home))
    view.random.random()
    twin = pickled(match).view(0)
    assert (twin.gold, twin.wood) == (view.gold, view.wood)
    assert twin.find_site("farm", view.home) == view.find_site("farm", view.home)
    assert twin.random.random() == view.random.random()


@pytest.mark.parametrize("bot", ["expert", "mine"])
def test_another_process_can_finish_it(mine, bot):
    match = Match("random-open-32", 2, bots=[bot, "rush"]).step(1000)
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).play().state_hash)"
    child = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(match), capture_output=True
    )
    assert child.stdout.decode().strip() == match.play().state_hash


def test_a_pickle_is_refused_once_its_bot_s_file_has_changed(mine):
    stored = pickle.dumps(Match("blank", bots=["mine", None]))
    mine.write_text(SOURCE.format(2))
    script = "import pickle, sys; pickle.load(sys.stdin.buffer)"
    child = subprocess.run([sys.executable, "-c", script], input=stored, capture_output=True)
    assert "mine.py has been changed" in child.stderr.decode()
    assert pickle.loads(stored).bots[0].mark == 1


def test_a_bot_may_keep_the_rules_and_they_stay_read_only():
    match = Match("blank", bots=["idle", None])
    match.bots[0].units = match.view(0).rules["units"]
    units = pickled(match).bots[0].units
    assert units == match.bots[0].units
    with pytest.raises(TypeError):
        units["pawn"]["maxHp"] = 1


def test_a_stored_game_is_pickled_with_its_future(tmp_path):
    run = orchestrator.run("rush,expert", "random-open-32", 1, workers=0, out=tmp_path)
    match = pickled(Match.load(run, run.games["game_id"][0], 700))
    assert match.play().state_hash == run.games["state_hash"][0]
    assert match.seek(5).tick == 5


def test_the_manual_s_examples_do_what_it_says():
    page, names = (Path(__file__).parents[2] / "docs" / "bots.md").read_text("utf-8"), {}
    for heading in ("### Reading the rules", "## A game in your own process"):
        exec(page.split(heading)[1].split("```python")[1].split("```")[0], names)
    match = Match("blank", bots=[names["Duellist"], None])
    placed = [("archer", 0, (30, 30)), ("monk", 1, (30, 34)), ("warrior", 1, (32, 30))]
    archer, *_ = (match.view(0).entity(match.place(*arguments)) for arguments in placed)
    [bot, _] = match.step(4).bots
    assert (bot.range, bot.ticks_to_kill["warrior"]) == (4, 90)
    assert archer.order == "attack"


def test_a_pickle_of_another_build_is_refused():
    _, (build, *rest) = Match("blank").engine.__reduce__()
    with pytest.raises(ValueError, match="another version"):
        rebuild_engine((0, *build[1:]), *rest)
