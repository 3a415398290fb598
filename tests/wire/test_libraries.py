"""`library` in bots.toml: native bots wherever a Python bot plays."""

import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest

import orchestrator
import orchestrator.tinyhold.env
from orchestrator.errors import ArenaError
from orchestrator.outside.config import check_entry
from orchestrator.tinyhold import Match
from tests.tournament.support import commit, line_of, orchestrate, state_of, write
from tests.wire.programs_of_users import write_entry
from tests.wire.support import PYTHON, built_in, outsider, play, setup_of

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("c++"), reason="needs c++")]

MAP = "random-open-32"
MANUAL = (Path(__file__).parents[2] / "docs/native-bots.md").read_text()


def run(bots, seeds=1, workers=0, **options):
    return orchestrator.run(bots, [MAP], seeds, workers=workers, **options)


def hashes(run):
    return sorted(run.games["state_hash"])


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def errors(run):
    return run.players["error"].dropna().tolist()


@pytest.fixture(autouse=True)
def project(home):
    orchestrator.new("mine", language="cpp")
    orchestrator.new("python")
    commit()


def test_it_plays_on_ray_from_a_revision_and_from_a_run(home):
    before, expected = state_of(home), hashes(run("python:wave=3,rush"))
    first = run("mine:wave=3,rush", workers=1, out="results/first")
    assert hashes(first) == expected
    assert state_of(home) == before
    edit("bots/mine/bot.cpp", "    attack(view);", "")
    assert hashes(run("mine:wave=3,rush")) != expected
    assert hashes(run("mine:wave=3@HEAD,rush")) == expected
    shutil.rmtree("bots/mine")
    Path("bots.toml").unlink()
    assert hashes(run("mine@results/first,rush")) == expected


def test_it_is_compared_tuned_drilled_and_kept_in_a_league():
    options = {"maps": [MAP], "workers": 0}
    orchestrate("league", "add", "mine")
    assert hashes(run("mine-1,rush")) == hashes(run("python,rush"))
    edit("bots/mine/bot.cpp", "    build(view, pawns);", "")
    compared = orchestrator.compare("mine", "mine@HEAD", **options)
    assert compared.test.verdict == "worse"
    tuned = orchestrator.tune("mine@HEAD", against="idle", games=100, **options)
    assert tuned.finished
    assert tuned.run.games["bot_a"].nunique() > 2
    drilled = (orchestrator.run([bot], drill="opening", workers=0) for bot in ("python", "mine-1"))
    assert hashes(next(drilled)) == hashes(next(drilled))


def test_a_match_and_an_environment_play_it_as_it_is_today():
    def played(bot):
        return Match(MAP, bots=[bot, "rush"]).play().state_hash

    def observed(opponent):
        env = gymnasium.make("TinyHold/Macro-v0", opponent=opponent, map=MAP)
        env.reset(seed=1)
        env.action_space.seed(1)
        return pickle.dumps([env.step(env.action_space.sample())[0] for _ in range(10)])

    assert played("mine:workers=5") == played("python:workers=5")
    assert observed("mine") == observed("python") != observed("idle")
    edit("bots/mine/bot.cpp", "    train(view, pawns);", "")
    assert played("mine") != played("python")


def test_it_is_served():
    setup, rush = setup_of(max_ticks=3000), built_in("rush")
    hashes = set()
    for name in ("mine", "python"):
        command = f"{PYTHON} -m orchestrator serve {name} --port {{port}}"
        with outsider(command=command) as remote:
            game = play(setup, remote, rush)
        assert game.seats[0].error is None
        hashes.add(game.state_hash)
    assert len(hashes) == 1


@pytest.mark.parametrize(
    ("language", "mistake", "error"),
    [
        ("cpp", "*(volatile int *)8 = 1", "signal 11 (Segmentation fault)"),
        ("cpp", "throw 1", "signal 6 (Abort"),
        ("cpp", 'std::thread([&] { view.mark("x"); }).join()', "signal 6 (Abort"),
        ("cpp", 'view.rule("oops")', "the rules have no 'oops'"),
        ("rust", 'panic!("oops")', "signal 6 (Abort"),
    ],
)
def test_a_crash_forfeits_only_its_own_game(language, mistake, error):
    if language == "rust" and not shutil.which("rustc"):
        pytest.skip("rustc is not installed")
    orchestrator.new("frail", language=language)
    source = next(Path("bots/frail").glob("bot.*"))
    when = "view.status().seed == 2 && view.status().tick == 400"
    when = f"({when})" if language == "cpp" else when
    edit(source, "attack(view);", f"attack(view); if {when} {{ {mistake}; }}")
    if language == "cpp":
        source.write_text(f"#include <thread>\n{source.read_text()}")
    played = run("frail,rush", seeds=3, seed=1)
    forfeits = played.games.query("outcome == 'forfeit'")
    assert forfeits[["seed", "ticks"]].values.tolist() == [[2, 400]] * 2
    assert len(played.games) == 6
    assert [error in text for text in errors(played)] == [True, True]
    assert orchestrate("verify", played.path).returncode == 0


def test_a_crash_in_its_first_check_is_told_as_a_crash():
    edit("bots/mine/bot.cpp", "    attack(view);", "*(volatile int *)8 = 1;")
    told = "The bot ended its process with signal 11 (Segmentation fault)"
    assert errors(run("mine,rush")) == [told, told]


def test_a_file_that_it_reads_must_be_declared():
    write({"bots/mine/wave.txt": "2"})
    commit()
    edit("bots/mine/bot.cpp", '"wave")) {}', '"wave")) { std::ifstream("wave.txt") >> wave; }')
    edit("bots/mine/bot.cpp", "#include", "#include <fstream>\n#include")
    with pytest.raises(ArenaError, match="plays differently from its frozen copy") as refusal:
        run("mine,rush")
    entry = re.sub(r"files = .*", line_of(refusal), Path("bots.toml").read_text())
    Path("bots.toml").write_text(entry)
    assert hashes(run("mine,rush")) == hashes(run("python:wave=2,rush"))


@pytest.mark.parametrize(
    ("entry", "error"),
    [
        ({"build": "no-such-compiler bot.cpp"}, "no-such-compiler: .*not found\nInstall the"),
        ({"build": "true"}, "Cannot load the library bot.so: .*No such file"),
        ({"build": "echo > bot.so"}, "Cannot load the library bot.so"),
        ({"build": "echo | c++ -x c++ -shared - -o bot.so"}, "does not export tinyhold_start"),
    ],
)
def test_a_library_that_cannot_be_had_is_refused(entry, error):
    write_entry(library="bot.so", cwd="bots/mine", **entry)
    with pytest.raises(ArenaError, match=error):
        run("mine,rush")


def test_a_library_is_no_program_and_no_bot_for_tuxanci():
    for key, value in {"command": "./bot {port}", "port": 7777, "url": "ws://localhost:1"}.items():
        with pytest.raises(ArenaError, match="cannot go with"):
            check_entry("mine", {"library": "bot.so", key: value})
    with pytest.raises(ArenaError, match="tuxanci has no native bots"):
        orchestrator.run("mine,idle", game="tuxanci", workers=0)


def test_the_manuals_bot_plays():
    write({"bots/mine/bot.cpp": re.search(r"```cpp\n(.*?)```", MANUAL, re.DOTALL)[1]})
    assert Match(MAP, bots=["mine", "idle"]).step(100).engine.record(0)


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_stops_in_a_stored_game_as_the_manual_shows():
    stored = run("mine,expert", out="results/RUN").games.query("bot_a == 'mine'").iloc[0]
    script = re.search(r"python -c '(.*?)'", MANUAL, re.DOTALL)[1].replace("GAME", stored.game_id)
    typed = [*re.findall(r"\(gdb\) (.*)", MANUAL), "list", "delete", "continue"]
    command = ["gdb", "-nx", "-batch", "-d", "bots/mine", *(f"-ex={line}" for line in typed)]
    script = script.replace("Match.load", "game = Match.load") + "; print(game.state_hash)"
    output = subprocess.check_output([*command, "--args", sys.executable, "-c", script], text=True)
    assert re.search(r"Breakpoint 1.*Starter::on_turn", output)
    assert "view.own(TH_PAWN)" in output
    assert stored.state_hash in output
