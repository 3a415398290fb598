import io
import subprocess
import sys

import pytest
from PIL import Image

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.tinyhold import Match
from tinyhold_bots.expert import Expert


def test_a_stored_game_gives_the_view_that_the_bot_saw(run, game):
    logs = run.logs.query("game_id == @game.game_id and name == 'seen'")
    match = Match.load("run", game.game_id[:8])
    assert len(logs) > 5
    for tick, logged in list(zip(logs.tick, logs.text, strict=True))[::-1]:
        view = match.seek(tick).view(0)
        seen = [(e.id, e.x, e.y, e.hp) for e in view.own() + view.enemies()]
        assert f"#{hash(tuple(seen))}" == logged
    assert match.step(10).step(7).play().state_hash == game.state_hash
    with pytest.raises(ArenaError, match="no tick"):
        match.seek(game.ticks + 1)


def test_only_a_clone_of_a_stored_game_can_be_changed(run, game):
    match = Match.load(run, game.game_id, 1000)
    left_alone, played_on = match.clone().step(2000), match.clone([Expert(), None]).step(2000)
    assert len({left_alone.state_hash, played_on.state_hash, match.step(2000).state_hash}) == 3
    match.view(0).stop(match.view(0).own("pawn"))
    with pytest.raises(ArenaError, match="clone"):
        match.step()
    assert match.seek(3000).watch().film.state_hash == game.state_hash


@pytest.mark.parametrize("online", [False, True])
def test_a_clone_goes_on_as_the_live_game_would_have(tmp_path, online):
    run = orchestrator.run("expert,expert", seeds=1, workers=0, out=tmp_path, online=online)
    live = Match(seed=1, bots=[Expert(), Expert()], online=online)
    stored = Match.load(run, run.games.game_id[0])
    for tick in (4, 1000, 2004, 3001):
        games = live.step(tick - live.tick), stored.seek(tick)
        assert len({game.clone([Expert(), None]).step(500).state_hash for game in games}) == 1


@pytest.mark.parametrize("players", [2, 4])
def test_arrays_agree_with_the_snapshot(players):
    match = Match("random-forest-64", 2, bots=[Expert() for _ in range(players)]).step(5001)
    arrays, snapshot = match.arrays(), match.snapshot()
    trees = {
        (e["tile"]["ty"], e["tile"]["tx"]) for e in snapshot["entities"] if e["type"] == "tree"
    }
    assert set(zip(*arrays.trees.nonzero(), strict=True)) == trees
    assert arrays.entities[["id", "type", "owner", "x", "ty", "hp", "order"]].tolist() == [
        (
            *(e["id"], e["type"], e["owner"], e["pos"]["x"], e["tile"]["ty"], e.get("hp", 0)),
            e.get("order", {}).get("kind", ""),
        )
        for e in snapshot["entities"]
        if e["type"] != "tree"
    ]
    assert list(arrays.players["pop_cap"]) == [player["popCap"] for player in snapshot["players"]]
    assert not (arrays.passable & arrays.trees).any()


def test_a_position_built_by_hand_is_read_and_displayed_without_changing():
    match = Match("random-open-48", 1)
    empty = match._repr_png_()
    tower = match.place("tower", 1, (23, 23), hp=5)
    before, arrays = match.state_hash, match.arrays()
    assert arrays.entities[arrays.entities["id"] == tower][["type", "hp"]].item() == ("tower", 5)
    assert not arrays.passable[23:25, 23:25].any()
    assert match._repr_png_() != empty
    assert Image.open(io.BytesIO(empty)).format == "PNG"
    assert match.state_hash == before
    assert match.step(3).watch(10).span == (3, 13)


def test_a_match_needs_no_numpy():
    code = (
        "import sys, orchestrator.tinyhold as t; t.Match().step(9); print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
