"""The C interface and its wrappers, in this process. .ci/sanitize runs these too."""

import os
import pickle
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from core_ext.tinyhold import names
from orchestrator.errors import ArenaError
from orchestrator.tinyhold import Match, param
from orchestrator.tinyhold.native import native_bot
from orchestrator.tinyhold.starters import HEADER, starter_files
from orchestrator.tinyhold.starters.bot import Starter

HERE = Path(__file__).parent
FLAGS = {None: 0} | {name: 1 << code for code, name in enumerate(names.TYPE_NAMES)}


def compile_in(folder, command):
    if not shutil.which(compiler := command.split()[0]):
        pytest.skip(f"{compiler} is not installed")
    plain = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    subprocess.run(command, cwd=folder, env=plain, shell=True, check=True)
    return folder / "bot.so"


def built_starter(folder, language, source=None):
    files = starter_files("mine", language)
    entry = tomllib.loads(files.pop("bots.toml"))["mine"]
    for path, text in files.items():
        name = Path(path).name
        (folder / name).write_text(source if source and name.startswith("bot.") else text)
    return compile_in(folder, entry["build"])


@pytest.fixture(scope="module", params=["cpp", "rust"])
def witness(request, tmp_path_factory):
    source = (HERE / {"cpp": "witness.cpp", "rust": "witness.rs"}[request.param]).read_text()
    library = built_starter(tmp_path_factory.mktemp("witness"), request.param, source)
    return native_bot(library, {"share": param(0.25, 0, 1)})


@pytest.fixture(scope="module")
def careless_library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("careless")
    for source in (HEADER, HERE / "careless.c"):
        shutil.copy(source, folder)
    return compile_in(folder, "cc -std=c99 -shared -fPIC careless.c -o bot.so")


@pytest.fixture(scope="module")
def careless(careless_library):
    return native_bot(careless_library, {"mistake": param(0, -1, 10)})


@pytest.mark.parametrize("language", ["cpp", "rust"])
def test_a_starter_plays_as_the_python_starter_does(language, tmp_path):
    native = native_bot(built_starter(tmp_path, language), Starter.parameters())
    for game in (
        lambda bot: Match(bots=[bot(), "rush", "economy", bot(wave=3)]),
        lambda bot: Match(bots=[bot(workers=7), "expert"], online=True),
        lambda bot: Match("random-open-32", bots=[bot(), "idle"]),
    ):
        ours, pythons = game(native).play(), game(Starter).play()
        assert ours.tick > 1000
        assert ours.state_hash == pythons.state_hash
        assert ours.engine.record(0) == pythons.engine.record(0)


KEEPER = """
#include "tinyhold.hpp"
struct Keeper {
  th::View &first, *last = nullptr;
  explicit Keeper(th::View &view) : first(view) {}
  void on_turn(th::View &view) {
    view.log("same", &first == &view && (!last || last == &view));
    view.log("owner", first.own()[0].owner);
    view.log("x", first.own(TH_PAWN)[0].x);
    first.move(first.own(TH_PAWN), th::Tile{20, 20});
    last = &view;
  }
};
TINYHOLD_BOT(Keeper)
"""


def test_a_cpp_bot_may_keep_its_view_while_other_seats_and_games_share_its_thread(tmp_path):
    keeper = native_bot(built_starter(tmp_path, "cpp", KEEPER), {})
    games = [Match("random-open-32", seed, bots=[keeper(), keeper()]) for seed in (1, 2)]
    for _ in range(5):
        for game in games:
            places = [game.view(slot).own("pawn")[0].x for slot in (0, 1)]
            game.step(4)
            for slot, x in enumerate(places):
                assert [value for *_, value in game.view(slot).logs[-3:]] == [1, slot, x]


def numbers_of(e):
    def code(words, word):
        return words.index(word) + 1 if word else 0

    return [
        *(e.id, e.uid, e.owner, e.x, e.y, e.hp, e.max_hp, e.amount, e.target_id, e.cooldown),
        *(e.aim_left, e.mana, e.stalled_ticks, *(e.carrying or (0, 0)), e.build_progress),
        *(e.train_progress, *(e.goal or (-1, -1)), *(e.destination or (-1, -1)), FLAGS[e.type]),
        *(FLAGS[e.gathering], FLAGS[(e.queue or [None])[0]], code(names.ORDER_NAMES, e.order)),
        *(code(names.PHASE_NAMES, e.phase), e.queued, e.walking, e.hidden, e.sweep, e.built),
        *(e.recovery_left, *(e.origin or (-1, -1)), *(e.size or (-1, -1))),
    ]


def everything_in(v):
    return sorted(v.mines() + v.own() + v.allies() + v.enemies(), key=lambda e: e.id)


def witness_in_python(match, v):
    said = [number for e in everything_in(v) for number in numbers_of(e)]
    said += [v.seed, v.tick, v.turn, v.slot, v.team, v.width, v.height, v.delay, v.gold, v.wood]
    said += [v.pop, v.pop_cap, 4, -1, False, v.players[0]["gold"], v.enemy_homes[0][1]]

    pawns, foes, castle = v.own("pawn"), v.enemies(("unit", "castle")), v.own("castle")[0]
    pawn, foe = pawns[0], foes[-1]
    tree, site = v.nearest_tree(pawn), v.find_site("farm", v.home)
    said += numbers_of(tree)
    found = pawns + foes + v.allies() + v.own_near(castle, 9, "unit") + v.attackers(foe)
    found += v.enemies_near(v.home, 200) + v.trees_near(castle, 20)
    found += [foe, None, v.nearest(foes, site), v.nearest_by_path(foes, pawn)]
    found += [v.nearest_enemy(site, "building"), v.nearest_mine(pawn)]
    said += [e.id if e else -1 for e in found]
    said += [number for tile in v.path(pawn, foe) or [] for number in tile]
    said += [*site, v.centre(foes)[0], v.distance(pawn, site), v.walking_distance(pawn, foe)]
    said += [v.gap(pawn, castle), v.in_range(pawn, foe), True, True, v.can_afford("farm")]
    said += [v.in_training(), 20, match.worth(0), 1024, 1, 0, 0.25]

    fork = Match.from_view(v, seed=7)
    fork.view(0).attack_move(foe.id, castle)
    said += [n for e in everything_in(fork.step(200).view(0)) for n in (e.id, e.x, e.hp)]

    said += [v.move(pawns, site), v.attack_move(pawn, foe, False), v.attack(pawn, foe)]
    said += [v.follow(pawn, pawns[1]), v.gather(pawn, tree), v.repair(pawn, castle)]
    said += [v.heal(pawn, foe), v.hold(pawn), v.stop(pawn), v.return_resources(pawns)]
    said += [v.build(pawn, "farm", site), v.train(castle, "pawn"), v.cancel_train(castle, 1)]
    said += [v.rally(castle, site), v.rally(castle, None), v.surrender()]
    for number in said:
        v.log(said=number)
    v.log(word="žába")
    v.draw.line(pawn, site, "red")
    v.draw.circle(castle, 2.5)
    v.draw.label(site, "here", "#102030")
    v.draw.mark("now")


def test_a_native_bot_sees_and_orders_what_a_python_bot_does(witness):
    game = Match("random-forest-64", 3, bots=["turtle", "expert", "archers", "turtle"])
    fields_seen = set()
    while game.step(777).tick < 8000:
        ours, pythons = (pickle.loads(pickle.dumps(game)) for _ in range(2))
        for e in everything_in(ours.view(1)) + everything_in(pythons.view(1)):
            fields_seen |= {field for field, number in enumerate(numbers_of(e)) if number > 0}
        bot = witness()
        bot.on_start(ours.view(1))
        bot.on_turn(ours.view(1))
        witness_in_python(pythons, pythons.view(1))
        assert ours.view(1).logs == pythons.view(1).logs
        assert ours.engine.record(1) == pythons.engine.record(1)
        assert bot.every_turns == 3
    assert len(fields_seen) == len(numbers_of(e))


def test_the_interface_keeps_what_stored_bots_were_compiled_against():
    text = re.sub(r"//.*|/\*.*?\*/", "", HEADER.read_text())
    table = re.findall(r"\(\*(\w+)\)", text)
    assert table[:9] == [
        *("status", "find", "locate", "measure", "order", "tell", "fork", "step", "release")
    ]
    orders = re.findall(r"TH_(\w+)", re.search(r"TH_MOVE,.*?}", text, re.DOTALL)[0])
    assert [word.lower().replace("_", "-") for word in orders] == list(names.COMMAND_NAMES)


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (2, "no entity has the id 123456"),
        (3, "the rules have no 'units.dragon'"),
        (4, "declares no parameter 'units.dragon'"),
        (5, "the kind 30 is not a single type"),
        (6, "is stale, or belongs to no fork"),
        (7, "is stale, or belongs to no fork"),
        (8, "is stale, or belongs to no fork"),
    ],
)
def test_a_wrong_call_is_an_error_and_changes_nothing(careless, mistake, error):
    match = Match(bots=[careless(mistake=mistake), None])
    with pytest.raises(ValueError, match=error):
        match.step(8)
    assert match.clone().step(8).state_hash == Match().step(8).state_hash


def test_an_order_with_a_wrong_id_is_rejected_as_any_bots_is(careless):
    match = Match(bots=[careless(mistake=1), None]).step(8)
    assert match.engine.totals(0)["rejected_commands"] == 2


def test_a_handle_of_another_game_is_stale(careless):
    first = Match(bots=[careless(mistake=9), None]).step(1)
    with pytest.raises(ValueError, match="is stale"):
        Match(bots=[careless(mistake=10), None]).step(1)
    first.step(8)


@pytest.mark.parametrize("seed", range(8))
def test_random_calls_change_a_game_only_by_valid_commands(careless, seed):
    match = Match("random-forest-64", seed, bots=["rush", "expert"]).step(2000)
    before, bot = match.state_hash, careless(mistake=0)
    bot.on_start(match.view(0))
    with pytest.raises((ValueError, OverflowError)):
        bot.on_turn(match.view(0))
    assert match.state_hash == before
    match.step(500)
    replay = Match("random-forest-64", seed).engine
    for slot in range(2):
        replay.load_record(slot, match.engine.record(slot))
    replay.advance(match.tick)
    assert replay.state_hash == match.state_hash


def test_an_instance_starts_afresh_in_its_next_game(careless):
    bot = careless(mistake=3)
    with pytest.raises(ValueError, match="the rules have no"):
        Match(bots=[bot, None]).step(1)
    bot.mistake = 1
    assert Match(bots=[bot, None]).step(8).engine.totals(0)["rejected_commands"] == 2


def test_a_library_that_needs_a_larger_table_is_refused(careless):
    with pytest.raises(RuntimeError, match="a later release"):
        Match(bots=[careless(mistake=-1), None]).step(1)


def test_a_game_with_a_native_bot_is_not_pickled(careless):
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(Match(bots=[careless(mistake=1), None]).step(1))


def test_a_file_that_is_no_bot_is_refused(tmp_path):
    with pytest.raises(ArenaError, match="No such file"):
        native_bot(tmp_path / "bot.so", {})
    with pytest.raises(ArenaError, match="Cannot load the library"):
        native_bot(HERE / "careless.c", {})
    (tmp_path / "empty.c").write_text("int nothing;")
    with pytest.raises(ArenaError, match="does not export tinyhold_start"):
        native_bot(compile_in(tmp_path, "cc -shared -fPIC empty.c -o bot.so"), {})
