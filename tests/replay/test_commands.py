import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

import orchestrator
from orchestrator.analysis.losses import telling_losses
from orchestrator.replay.stills import Stills
from tests.replay.conftest import WITNESS, command
from tests.store.support import rewrite
from tests.wire.support import PROGRAMS, plain


def alter(run, table, column, change):
    for path in (run.path / table).iterdir():
        part = pq.read_table(path)
        values = pa.array(map(change, part[column].to_pylist()), part[column].type)
        altered = part.set_column(part.column_names.index(column), column, values)
        rewrite(path, altered)


def test_a_page_lands_in_the_run_and_is_small(run, game):
    path = Path(command("replay", "run", game.game_id[:6]).stdout.strip())
    assert path == run.path / "replays" / f"{game.game_id}.html"
    assert 50_000 < path.stat().st_size < 2_000_000


def test_a_png_is_a_filmstrip_or_one_moment(game):
    command("replay", "run", game.game_id, "--out", "strip.PNG", "--size", 400)
    command("replay", "run", game.game_id, "--out", "new/one.png", "--size", 400, "--at", 100)
    strip, one = Image.open("strip.PNG"), Image.open("new/one.png")
    assert (strip.width // 400, strip.height // 400, one.width // 400) == (3, 2, 1)


def test_a_gif_moves_in_real_time_at_the_slowest(game):
    command("replay", "run", game.game_id, "--out", "a.gif", "--at", "100,160", "--size", 320)
    with Image.open("a.gif") as gif:
        assert gif.n_frames == 26


def test_a_still_does_not_depend_on_those_drawn_before(run, game):
    film = run.replay(game.game_id).film
    stills = Stills(film, 500, None)
    for tick in (0, game.ticks, 1500):
        assert np.array_equal(stills.at(tick), Stills(film, 500, None).at(tick))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--out a.mp4", "not as 'a.mp4'"),
        ("--at 5", "not for a page"),
        ("--out a.png --at 999999", "no tick 999999"),
        ("--out a.png --at soon", "'soon' is not a valid integer"),
        ("--out a.png --size 5", "from 320 to 4096"),
        ("--out a.png --size 4096", "too large"),
        ("--out a.gif --size 4096", "at most 1200"),
        ("--out a.png --area 1,2", "left, top, right and bottom"),
        ("--out a.gif --area 90,0,120,30", "within 96 by 96"),
        ("--out bots/witness.py/a.html", "Cannot write"),
    ],
)
def test_bad_options_name_the_cause(game, options, cause):
    result = command("replay", "run", game.game_id, *options.split())
    assert result.exit_code
    assert cause in result.stderr
    assert not list(Path().glob("a.*"))


def test_verify_passes_a_sound_run(run):
    result = command("verify", "run")
    assert (result.exit_code, result.stdout) == (0, "2 of 2 games replay to their stored hashes.\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "column", "change", "cause"),
    [
        ("games", "state_hash", lambda _: "0" * 16, "not to the stored 0000"),
        ("games", "seed", lambda seed: seed + 1, "not to the stored"),
        ("games", "sim_version", lambda _: 0, "version 0 of the simulation"),
        ("commands", "commands", lambda data: data[:-9], "Cannot set up"),
    ],
)
def test_an_altered_game_is_neither_verified_nor_shown(run, game, table, column, change, cause):
    alter(run, table, column, change)
    for result in (command("verify", "run"), command("replay", "run", game.game_id)):
        assert result.exit_code == 1
        assert cause in result.output
    assert command("report", "run").exit_code == 0
    assert not (run.path / "replays").exists()


def test_a_game_id_from_elsewhere_stays_a_file_name(run, game):
    for table in ("games", "players", "commands", "logs"):
        alter(run, table, "game_id", lambda game_id: f"../../{game_id}")
    path = Path(command("replay", "run", f"../../{game.game_id}").stdout.strip())
    assert path.resolve().parent == (run.path / "replays").resolve()


def test_watching_and_verifying_need_no_code_of_the_bots(run, game):
    for path in [*(run.path / "bots").iterdir(), Path("bots/witness.py")]:
        path.unlink()
    assert command("verify", "run").exit_code == 0
    assert command("replay", "run", game.game_id).exit_code == 0


@pytest.mark.slow
def test_the_report_links_to_a_replay_of_every_telling_loss(run):
    page = Path(command("report", "run").stdout.strip()).read_text()
    linked = set(re.findall(r'href="replays/(\w+).html"', page))
    assert linked == {loss.game_id for loss in telling_losses(run)} != set()


def test_a_game_without_replays_says_so_and_still_verifies(auction, tmp_path):
    run = orchestrator.run("fair,even", seeds=2, game="auction", workers=0, out=tmp_path)
    assert "has no replays" in command("replay", tmp_path, run.games.game_id[0]).stderr
    assert command("verify", tmp_path).stdout.startswith("4 of 4")


@pytest.mark.slow
def test_debug_repeats_the_game_with_its_settings_and_shows_output(run, game):
    Path("bots/witness.py").write_text(WITNESS + "        view.tick or print('wave', self.wave)\n")
    result = command("debug", "run", game.game_id)
    assert result.exit_code == 0
    assert result.stdout.startswith("wave 5\n")
    assert f"at tick {game.ticks} (the same game)" in result.stdout
    assert (run.path / "replays" / f"{game.game_id}-debug.html").exists()
    assert len(orchestrator.load("run").games) == 2


@pytest.mark.slow
def test_debug_lists_the_orders_that_were_rejected_or_replaced(run, game):
    edit = "        view.tick < 400 and view.stop(7)\n        pawns = view.own('pawn')\n"
    edit += "        view.tick == 80 and [view.hold(pawns), view.stop(pawns)]\n"
    Path("bots/witness.py").write_text(WITNESS + edit)
    output = command("debug", "run", game.game_id).stdout
    assert '  tick 16  rejected: not-owner  {"kind":"stop","units":[7]}\n' in output
    assert '  tick 80  replaced  {"kind":"hold",' in output
    assert "and 15 more of `stop` (rejected: not-owner), in " in output
    assert "cannot be listed" not in output
    listed = (run.path / "replays" / f"{game.game_id}-debug.csv").read_text()
    assert listed.count("rejected: not-owner") == 25


@pytest.mark.slow
def test_debug_stops_at_a_tick_with_the_bots_attributes_and_its_profile(game):
    edit = "        self.seen = [view.tick, view.own('castle')]\n        self.ponder()\n"
    edit += "    def ponder(self):\n        sum(range(1000))\n"
    Path("bots/witness.py").write_text(WITNESS + edit)
    output = command("debug", "run", game.game_id, "--at", 100, "--profile").stdout
    assert "after its turn at tick 96:\n" in output
    assert re.search(r"  self.seen = \[96, \[<.*castle", output)
    assert "  self.wave = 5\n" in output
    assert re.search(r"\d\.\d\d +7  ponder \(witness.py:\d+\)", output)
    assert "Now:    Left unfinished, at tick 100\n" in output
    assert output.count("The attributes of") == 1

    output = command("debug", "run", game.game_id, "archers", "--at", 10**6).stdout
    assert "  self.ranges = 3\n" in output
    assert "(the same game)\nThe game ended before tick 1000000." in output
    assert "from 1 on" in command("debug", "run", game.game_id, "--at", 0).stderr


@pytest.mark.slow
def test_debug_opens_the_debugger_at_a_tick_and_plays_on(game):
    line = [sys.executable, "-m", "orchestrator", "debug", "run", game.game_id, "--at=70", "--pdb"]
    typed = "p 'at', view.tick, self.wave\ncontinue\n"
    output = subprocess.check_output(line, input=typed, text=True)
    assert "('at', 80, 5)" in output
    assert "(the same game)" in output
    left = subprocess.run(line, input="quit\n", text=True, capture_output=True, check=False)
    assert "wins by forfeit, at tick 80\n" in left.stdout


@pytest.mark.slow
def test_debug_plays_the_edit_and_shows_its_traceback(game):
    Path("edited.py").write_text(WITNESS + "        1 / (view.tick - 400)\n")
    assert "--side a for witness" in command("debug", "run", game.game_id, "edited.py").stderr
    result = command("debug", "run", game.game_id, "edited.py", "--side", "a")
    assert result.exit_code == 1
    assert "ZeroDivisionError" in result.stderr
    assert "Now:    archers wins by forfeit, at tick 400\n" in result.stdout


@pytest.mark.slow
def test_debug_finds_the_side_by_name_or_asks_for_the_bot(game):
    assert "(the same game)" in command("debug", "run", game.game_id, "archers").stdout
    assert "(the same game)" not in command("debug", "run", game.game_id, "witness:wave=1").stdout
    Path("bots/witness.py").unlink()
    assert "Name the edited bot" in command("debug", "run", game.game_id).stderr


@pytest.mark.slow
def test_debug_leaves_the_old_version_in_a_comparison_as_it_was(run):
    Path("bots/witness.py").write_text(WITNESS + "        pass\n")
    games = orchestrator.run("witness,witness@run", seeds=1, workers=0, out="versions").games
    Path("bots/witness.py").write_text(
        WITNESS + "        view.tick or print('edited', view.slot)\n"
    )
    game_id = games.query("bot_b == 'witness'").game_id.item()
    for named in ([], ["witness"]):
        lines = command("debug", "versions", game_id, *named).stdout.splitlines()
        assert lines[0] == "edited 1"
        assert lines[2].endswith("(the same game)")


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"teams": True}, {"online": True}, {"max_ticks": 1}])
def test_games_under_other_conditions_replay(run, options):
    other = orchestrator.run("witness,spears", seeds=1, workers=0, out="other", **options)
    game_id = other.games.game_id[0]
    assert other.replay(game_id).span == (0, other.games.ticks[0])
    assert command("verify", "other").exit_code == 0
    assert "(the same game)" in command("debug", "other", game_id).stdout


@pytest.mark.slow
def test_a_game_forfeited_at_once_is_saved_in_every_form(run):
    Path("bots/broken.py").write_text(WITNESS + "        raise KeyError('oops')\n")
    forfeits = orchestrator.run("broken,idle", seeds=1, workers=0, out="forfeits")
    replay = forfeits.replay(forfeits.games.game_id[0])
    assert (replay.span, replay.verdict) == ((0, 0), "idle wins by forfeit")
    assert "oops" in replay.save("a.html").read_text()
    assert [Image.open(replay.save(name)).format for name in ("a.png", "a.gif")] == ["PNG", "GIF"]


@pytest.mark.slow
def test_debug_stops_at_a_breakpoint(game):
    Path("bots/witness.py").write_text(WITNESS + "        view.tick == 80 and breakpoint()\n")
    line = [sys.executable, "-m", "orchestrator", "debug", "run", game.game_id]
    output = subprocess.check_output(line, input="p 'at', view.tick\ncontinue\n", text=True)
    assert "('at', 80)" in output
    assert "(the same game)" in output


@pytest.mark.slow
def test_debug_shows_what_an_outside_bot_prints(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    shutil.copy(PROGRAMS / "plain.py", ".")
    Path("bots.toml").write_text(f"[mine]\ncommand = {json.dumps(plain())}\n")
    run = orchestrator.run("mine,idle", "random-open-48", 1, max_ticks=100, workers=0)
    for edited in ([], ["idle"]):
        output = command("debug", run.path, run.games.game_id[0], *edited).stdout
        assert re.search(r"mine \(slot \d\) printed:.*game g1.*the same game", output, re.S)
    assert "mine has none" in command("debug", run.path, run.games.game_id[0], "--profile").stderr
