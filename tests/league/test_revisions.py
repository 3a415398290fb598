import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.installed import load_game
from orchestrator.store.league import read_league
from orchestrator.tournament.bots.registry import find_bots
from tests.tournament.support import errors, spent, write
from tests.wire.support import PROGRAMS

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(*words):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
    return subprocess.check_output(["git", *identity, *words], text=True).strip()


def commit():
    git("init", "-q")
    git("add", "-A")
    git("commit", "-qm", "Change it")


def bids(*bots):
    run = orchestrator.run(bots, game="auction", seeds=1, workers=0)
    return {label: spent(run, label).pop() for label in run.manifest.bots}


@pytest.mark.slow
def test_a_revision_plays_its_own_files_and_leaves_the_tree_alone(write_bot, league):
    write_bot("mine", "return helper.BID + int(open('extra.txt').read())", "import helper")
    write({"bots/helper.py": "BID = 10", "extra.txt": "1", ".gitignore": "results"})
    commit()
    write({"bots/helper.py": "BID = 20"})
    commit()
    write({"bots/helper.py": "BID = 30", "extra.txt": "2"})
    git("add", "extra.txt")
    before = git("status", "--porcelain"), Path(".git/index").read_bytes()
    played = bids("mine", "mine@HEAD", "bots/mine.py@HEAD~1")
    assert played == {"mine": 32, "mine@HEAD": 21, "mine@HEAD~1": 11}
    assert league.add("mine@HEAD~1") == "mine-1"
    assert read_league(league.path).member("mine-1").revision == git("rev-parse", "HEAD~1")
    assert Path(".git/index").read_bytes() == before[1]
    assert git("status", "--porcelain") == before[0]
    Path("bots/mine.py").unlink()
    assert bids("mine@league", "mine@HEAD") == {"mine-1@league": 11, "mine@HEAD": 21}


@pytest.mark.slow
def test_a_folder_with_a_hidden_file_from_a_subfolder(write_bot, auction, monkeypatch):
    write_bot("project/v1/bot.py", "return int(open('.bid').read())")
    write({"project/v1/.bid": "5"})
    commit()
    monkeypatch.chdir("project")
    names = ["v1/@HEAD", "./v1", f"{Path('v1').resolve()}@HEAD"]
    assert len({bot.fingerprint for bot in find_bots(auction, names)}) == 1
    write({"v1/.bid": "6"})
    assert bids("./v1", "./v1@HEAD") == {"v1": 6, "v1@HEAD": 5}


@pytest.mark.slow
def test_a_package_on_the_python_path_comes_from_the_revision(write_bot, monkeypatch):
    write_bot("mine", "return kit.BID", "import kit")
    write({"src/kit/__init__.py": "from base import BID", "src/base.py": "BID = 1"})
    commit()
    write({"src/base.py": "BID = 2"})
    monkeypatch.setenv("PYTHONPATH", str(Path("src").resolve()), prepend=os.pathsep)
    assert bids("mine@HEAD", "mine") == {"mine": 2, "mine@HEAD": 1}


@pytest.mark.parametrize(
    ("bid", "name", "message"),
    [
        ("return 1", "mine@nowhere", "nowhere is not a run.*Nor is it a git revision"),
        ("return 1", "mine@--all", "Nor is it a git revision"),
        ("return 1", "other@HEAD", "other is not in commit"),
        ("return 1", "fair@HEAD", "fair is installed"),
        ("return os.path.exists('net.bin')", "mine@HEAD", "net.bin, which git does not track"),
        ("return len(open('{here}/net.bin').read())", "mine@HEAD", "uses today's net.bin"),
    ],
)
def test_what_a_commit_cannot_give_is_refused(write_bot, auction, bid, name, message):
    write_bot("mine", bid.format(here=Path.cwd()), "import os")
    write({"net.bin": "1", ".gitignore": "*.bin"})
    commit()
    with pytest.raises(ArenaError, match=message):
        find_bots(auction, [name])


@pytest.mark.slow
def test_a_run_comes_before_a_revision_of_its_name(write_bot):
    write_bot("mine", "return 1")
    commit()
    git("tag", "v1")
    write_bot("mine", "return 2")
    assert bids("mine", "mine@v1")["mine@v1"] == 1
    orchestrator.run("mine,even", game="auction", seeds=1, workers=0, out="results/v1")
    assert bids("even", "mine@v1")["mine@v1"] == 2


@pytest.mark.slow
def test_a_program_of_bots_toml_joins_a_league_from_a_revision(far):
    start = f"{shlex.quote(sys.executable)} plain.py {{port}} {{key}} asyncio"
    write({"mine/plain.py": (PROGRAMS / "plain.py").read_text(), ".gitignore": "bots.toml"})
    write({"bots.toml": f"[mine]\ncommand = '{start}'\ncwd = 'mine'"})
    commit()
    [before] = find_bots(load_game("tinyhold"), ["mine"])
    write({"mine/plain.py": "raise SystemExit"})
    league = orchestrator.League(bots="idle", maps="random-open-32", max_ticks=100)
    league.add("mine@HEAD")
    run = orchestrator.load(league.run(workers=0, games=2).path)
    assert run.manifest.bots["mine-1"].fingerprint == before.fingerprint
    assert (len(run.games), errors(run)) == (2, {})
