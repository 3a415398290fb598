import json
import os
import random
import socket
import subprocess
from itertools import count, islice
from pathlib import Path

import pandas as pd
import psutil
import pyarrow as pa
import pytest

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.game import MapSource, Setup
from orchestrator.store import format_1, index, parts
from orchestrator.store.lock import is_being_written
from orchestrator.store.parts import TABLES
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.options import Limits, make_conditions
from orchestrator.tournament.plan import GameSpec
from orchestrator.tournament.workers.ray_link import LINK
from tests.tournament.support import ORCHESTRATE, has_ended, orchestrate, rows, wait_until

pytestmark = pytest.mark.slow


def last_part(table):
    return max(Path("run", table).iterdir())


def test_every_pair_plays_every_seed_from_both_sides(play):
    run = play("even,fair,random", "short,long", seed=7)
    names = ("even", "fair", "random")
    assert sorted(run.games[["bot_a", "bot_b", "map", "seed"]].itertuples(index=False)) == [
        (a, b, name, seed)
        for a in names
        for b in names
        for name in ("long", "short")
        for seed in (7, 8)
        if a != b
    ]
    assert run.path.parent == Path("results")
    assert run.ratings().table["bot"].iloc[0] == "fair"
    assert "fair" in run._repr_html_()


def test_a_gauntlet_plays_the_first_bot_against_the_rest(play):
    games = play("random,even,fair", format="gauntlet").games
    assert len(games) == 8
    assert ((games["bot_a"] == "random") != (games["bot_b"] == "random")).all()


def test_teams_seat_two_copies(play):
    run = play("even,fair", seeds=1, teams=True)
    game = run.games.iloc[0]
    assert run.rows("players", game.game_id)["bot"].to_pylist() == [game.bot_a, game.bot_b] * 2


def test_tables_open_without_this_package(play):
    run = play("even,fair")
    sizes = {table: len(pd.read_parquet(run.path / table)) for table in parts.TABLES}
    assert sizes == {"games": 4, "players": 8, "timeline": 80, "commands": 4, "logs": 0}


def test_stored_commands_replay(play):
    run = play("even,random")
    for game in run.games.itertuples():
        setup, commands = run.setup(game.game_id[:8]), run.commands(game.game_id)
        assert run.game.replay_hash(setup, commands, game.ticks) == game.state_hash
    with pytest.raises(ArenaError, match="more than one game"):
        run.setup("")


def test_another_simulation_refuses_to_replay_or_extend(play, auction, monkeypatch):
    run = play("even,fair", out="run")
    monkeypatch.setattr(auction, "sim_version", 2)
    with pytest.raises(ArenaError, match="version 1 of the simulation"):
        run.setup(run.games["game_id"][0])
    with pytest.raises(ArenaError, match="different simulation version"):
        play("even,fair", out="run")


@pytest.mark.parametrize("game", ["auction", "tinyhold"])
def test_ray_gives_the_rows_of_this_process(play, game):
    bots = "random,even,fair" if game == "auction" else "random,rush,expert"
    assert rows(play(bots, game=game, workers=2)) == rows(play(bots, game=game))


def test_a_run_is_extended_with_only_the_missing_games(play):
    first = play("even,fair", out="run").games
    extended = play("even,fair,random", "short,long", seeds=3, out="run")
    pd.testing.assert_frame_equal(extended.games[: len(first)], first)
    assert rows(extended) == rows(play("even,fair,random", "short,long", seeds=3))


def interrupt(*_):
    raise KeyboardInterrupt


def test_a_vast_plan_resumes_without_being_read_to_its_end(play, auction, monkeypatch):
    play("fair,even", out="run")
    monkeypatch.setattr(auction, "play", interrupt)
    looked_up, contains = count(), Arena.__contains__

    def counted(arena, spec):
        assert next(looked_up) < 100
        return contains(arena, spec)

    monkeypatch.setattr(Arena, "__contains__", counted)
    with pytest.raises(KeyboardInterrupt):
        play("fair,even", out="run", seeds=10_000_000)


def test_other_conditions_are_refused(play):
    play("even,fair", out="run")
    with pytest.raises(ArenaError, match="different --max-ticks, --online"):
        play("even,fair", out="run", max_ticks=3, online=True)


def test_the_conditions_of_a_false_start_are_forgotten(play, auction, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(auction, "play", interrupt)
        with pytest.raises(KeyboardInterrupt):
            play("fair,even", out="run", max_ticks=3)
    play("even,fair", out="run")
    with pytest.raises(ArenaError, match="different --max-ticks"):
        play("even,fair", out="run", max_ticks=3)


def test_a_folder_of_other_files_is_left_alone(play):
    Path("notes.txt").touch()
    with pytest.raises(ArenaError, match="is not a run"):
        play("even,fair", out=".")
    assert [path.name for path in Path().iterdir()] == ["notes.txt"]


def test_the_callers_generator_is_left_as_it_was(play):
    random.seed(5)
    state = random.getstate()
    play("random,even")
    assert random.getstate() == state


@pytest.mark.parametrize("workers", [0, 2])
def test_an_arena_plays_an_endless_plan_lazily_and_each_game_once(auction, workers):
    even, fair = find_bots(auction, "even,fair")
    conditions = make_conditions(auction)

    def specs():
        for seed in count():
            tuned = fair.with_settings({"zeal": seed % 3})
            yield from [GameSpec(even, tuned, Setup(MapSource("short"), seed, conditions))] * 2

    with Arena(auction, "run", workers) as arena:
        first = {spec.setup.seed: row for spec, row in islice(arena.play(specs()), 20)}
        again = list(arena.play(islice(specs(), 40)))
        games = arena.run().games
    assert len(again) == 40
    assert all(row == first.get(spec.setup.seed, row) for spec, row in again)
    assert games["game_id"].is_unique
    assert set(games["bot_b"]) == {"fair:zeal=0.0", "fair:zeal=1.0", "fair:zeal=2.0"}


def test_stopping_early_ends_the_real_time_games_under_way(auction, write_bot):
    mark = Path("late/pid").resolve()
    bid = f"os.symlink(str(os.getpid()), {str(mark)!r})\ntime.sleep(1000)"
    write_bot("endless", bid, "import os, time")
    even, fair, endless = find_bots(auction, "even,fair,endless")
    mark.parent.mkdir()  # only now, so that its first game leaves no mark
    setup = Setup(MapSource("short"), 1, make_conditions(auction, realtime=True))
    with Arena(auction, "run", 2, limits=Limits(turn_timeout=1000)) as arena:
        games = arena.play([GameSpec(even, endless, setup), GameSpec(even, fair, setup)])
        assert next(games)[0].b is fair
        wait_until(mark.is_symlink)
        playing = psutil.Process(int(mark.readlink().name))
        games.close()
        wait_until(lambda: has_ended(playing))
        assert len(list(arena.play([GameSpec(fair, even, setup)]))) == 1


def test_a_run_has_one_writer_and_any_readers(play, auction):
    with Arena(auction, "run", workers=0):
        with pytest.raises(ArenaError, match="being written"):
            play("even,fair", out="run")
        assert orchestrator.load("run").timeline.empty
        assert is_being_written(Path("run"))
    assert not is_being_written(Path("run"))


@pytest.mark.parametrize("renames", range(len(parts.TABLES)))
@pytest.mark.parametrize("draft_of", [parts.draft_of, format_1.draft_of])
def test_a_part_that_an_earlier_release_half_committed_is_played_again(play, renames, draft_of):
    whole = rows(play("even,fair", out="run"))
    manifest = json.loads(Path("run/manifest.json").read_text())
    Path("run/manifest.json").write_text(json.dumps(manifest | {"format": 2, "commits": 1}))
    name = last_part("games").name
    for table in parts.TABLES[renames:]:
        Path("run", table, name).rename(draft_of(Path("run", table, name)))
    assert len(orchestrator.load("run").players) == 2 * len(orchestrator.load("run").games) < 8
    assert rows(play("even,fair", out="run")) == whole
    assert len(pd.read_parquet("run/players")) == 8
    assert not list(Path("run").rglob("*.draft"))


@pytest.mark.parametrize("table", parts.TABLES)
@pytest.mark.parametrize("harm", ["cut", "delete"])
def test_a_damaged_part_is_named_and_can_be_replaced(play, table, harm):
    whole = rows(play("even,fair", out="run"))
    part = last_part(table)
    if harm == "cut":
        part.write_bytes(part.read_bytes()[:-20])
    else:
        part.unlink()
    with pytest.raises(ArenaError, match=str(part)):
        orchestrator.load("run").table(table)
    if (table, harm) != ("games", "delete"):
        with pytest.raises(ArenaError, match=str(part)):
            play("even,fair", out="run")
        Path("run", "games", part.name).unlink()
    assert rows(play("even,fair", out="run")) == whole


@pytest.mark.parametrize("table", parts.TABLES)
def test_a_flipped_bit_is_noticed_anywhere(play, table):
    run = play("even,fair", seeds=1, out="run")
    part = last_part(table)
    whole = part.read_bytes()
    for at in range(0, len(whole), 3):
        part.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        with pytest.raises(ArenaError, match="damaged"):
            run.table(table)


@pytest.mark.parametrize("other", ["logs/part-000001.parquet", "players/part-000000.parquet"])
def test_a_part_in_the_place_of_another_is_noticed(play, other):
    run = play("even,fair", seeds=1)
    (run.path / "players/part-000001.parquet").write_bytes((run.path / other).read_bytes())
    with pytest.raises(ArenaError, match=r"players/part-000001\.parquet is damaged"):
        run.table("players")


def test_a_file_managers_copy_of_a_part_does_not_count(play):
    whole = rows(play("even,fair", out="run"))
    part = Path("run/games/part-000001.parquet")
    part.with_stem("part-000001 2").write_bytes(part.read_bytes())
    assert rows(play("even,fair", out="run")) == whole


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 4, "game": []}', "needs a newer"),
        ('{"format": 1, "game": 5}', r"manifest.json is damaged.*\$.game"),
        ('{"format": 1, "x": ' + "[" * 100_000, "damaged"),
        ("", "damaged"),
    ],
    ids=["newer", "mistyped", "nested", "empty"],
)
def test_a_bad_manifest_is_named(text, message):
    Path("manifest.json").write_text(text)
    with pytest.raises(ArenaError, match=message):
        orchestrator.load(".")


def test_a_manifest_cannot_point_outside_its_run(play):
    run = play("even,fair")
    manifest = json.loads((run.path / "manifest.json").read_text())
    manifest["bots"]["even"]["code"] = "../../other"
    (run.path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(ArenaError, match="damaged"):
        orchestrator.load(run.path)


def test_the_index_finds_every_game_at_its_position(monkeypatch):
    monkeypatch.setattr(index, "MERGE_EVERY", 7)
    generator = random.Random(1)
    ids = [f"{generator.getrandbits(64):016x}" for _ in range(200)]
    games = index.GameIndex([pa.array(ids)[:20], pa.array(ids)[20:50]])
    for start in range(50, 150, 5):
        games.extend(ids[start : start + 5])
    assert [games.find(game_id) for game_id in ids] == [*range(150), *[None] * 50]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bots": "evn,fair"}, "Did you mean 'even'"),
        ({"bots": "even"}, "two bots"),
        ({"bots": ["even"] * 1001}, "limit of 1,000"),
        ({"bots": "fair:zeel=1,even"}, "Did you mean 'zeal'"),
        ({"bots": "fair:zeal=nan,even"}, "from 0.0 to 3.0"),
        ({"bots": "fair:zeal,even"}, "name=value"),
        ({"bots": "./absent.py,even"}, "no file ./absent.py"),
        ({"bots": "x" * 5000 + ",even"}, "no bot"),
        ({"bots": "even@nowhere,fair"}, "nowhere is not a run"),
        ({"bots": [int, "even"]}, "is not a name"),
        ({"maps": "shrot"}, "Did you mean 'short'"),
        ({"maps": ""}, "maps"),
        ({"game": "auktion"}, "Did you mean 'auction'"),
        ({"format": "gauntlett"}, "Did you mean 'gauntlet'"),
        ({"seeds": 0}, "--seeds"),
        ({"seeds": range(3)}, "--seeds must be a whole number"),
        ({"workers": 1.5}, "--workers must be a whole number"),
        ({"memory_limit": "2"}, "--memory-limit must be a number"),
        ({"maps": Path("shrot")}, "Did you mean 'short'"),
        ({"seeds": 10**30}, "--seeds"),
        ({"seed": 2**63 - 1}, "--seed "),
        ({"max_ticks": 0}, "--max-ticks"),
        ({"workers": -1}, "--workers"),
        ({"address": "127.0.0.1:1"}, "cannot go with --address"),
        ({"turn_timeout": float("nan")}, "--turn-timeout"),
    ],
)
def test_a_mistake_is_named_before_anything_is_made(play, options, message):
    with pytest.raises(ArenaError, match=message):
        play(**{"bots": "even,fair"} | options)
    assert not Path("results").exists()


def test_an_address_where_nothing_listens_is_refused_at_once(play):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ArenaError, match=f"Cannot reach Ray at {address}: .*refused"):
            play("even,fair", workers=None, address=address)
    assert not Path("results").exists()


def test_a_damaged_frozen_bot_is_named(play):
    play("even,fair", out="run")
    for archive in Path("run/bots").iterdir():
        archive.write_bytes(archive.read_bytes()[:-30])
    with pytest.raises(ArenaError, match=r"run/bots/\w+\.zip is damaged"):
        play("even@run,fair")


def test_a_file_is_refused_as_a_run_without_talk_of_its_games(play, tmp_path):
    (tmp_path / "notes.md").write_text("mine")
    with pytest.raises(ArenaError, match="is a file, and a run is a folder"):
        play("even,fair", out="notes.md")
    with pytest.raises(ArenaError, match=r"Not a directory\.$"):
        play("even,fair", out="notes.md/run")
    assert (tmp_path / "notes.md").read_text() == "mine"


def test_ray_leaves_breakpoint_to_the_user(play, monkeypatch):
    LINK.close()
    monkeypatch.delenv("PYTHONBREAKPOINT", raising=False)
    play("even,fair", workers=1)
    assert "PYTHONBREAKPOINT" not in os.environ


@pytest.mark.parametrize("number", [1, 3])
def test_a_part_that_is_missing_from_every_table_is_named_and_played_again(play, number):
    for seeds in (1, 2, 3):
        whole = rows(play("even,fair", seeds=seeds, out="run"))
    for table in TABLES:
        Path("run", table, f"part-{number:06}.parquet").unlink()
    done = orchestrate("verify", "run")
    assert done.returncode == 1
    assert f"part-{number:06}.parquet is missing" in done.stderr
    assert rows(play("even,fair", seeds=3, out="run")) == whole
    assert orchestrate("verify", "run").returncode == 0


@pytest.mark.parametrize("workers", [0, 2])
def test_a_closed_pipe_does_not_keep_a_run_from_its_report(workers):
    options = ["--game=auction", "--bots=even,fair", "--seeds=2", f"--workers={workers}", "--out=r"]
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*ORCHESTRATE, *options], stdout=writer, stderr=writer, timeout=120)
    os.close(writer)
    assert (done.returncode, Path("r/report.html").exists()) == (0, True)


@pytest.mark.parametrize("workers", [0, 2])
def test_many_logged_values_are_stored_whole_in_commits_of_bounded_size(play, monkeypatch, workers):
    monkeypatch.setattr("orchestrator.store.writer.COMMIT_BYTES", 1 << 20)
    Path("chatty.py").write_text(
        "from orchestrator.tinyhold import Bot\nclass Chatty(Bot):\n    def on_turn(self, view):\n"
        "        view.log(**{f'n{n}': view.tick + n for n in range(20)}, text=str(view.turn % 3))\n"
    )
    run = play("./chatty.py,idle", game="tinyhold", seeds=20, max_ticks=4000, workers=workers)
    numbers, texts = run.logs.query("name != 'text'"), run.logs.query("name == 'text'")
    assert (len(numbers), len(texts)) == (40 * 20_000, 40 * 1000)
    assert (numbers["value"] == numbers["tick"] + numbers["name"].str[1:].astype(int)).all()
    assert (texts["text"] == (texts["tick"] // 4 % 3).astype(str)).all()
    assert (numbers["text"].isna().all(), texts["value"].isna().all()) == (True, True)
    assert run.manifest.commits > 3
