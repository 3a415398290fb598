import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.installed import load_game
from orchestrator.store.league import read_league
from orchestrator.tournament.bots.registry import find_bots
from tests.tournament.support import commit, errors, git, spent, state_of, write
from tests.wire.support import PROGRAMS

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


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
    before = state_of(".")
    played = bids("mine", "mine@HEAD", "bots/mine.py@HEAD~1")
    assert played == {"mine": 32, "mine@HEAD": 21, "mine@HEAD~1": 11}
    assert league.add("mine@HEAD~1") == "mine-1"
    assert read_league(league.path).member("mine-1").revision == git("rev-parse", "HEAD~1")
    assert state_of(".") == before
    Path("bots/mine.py").unlink()
    assert bids("mine@league", "mine@HEAD") == {"mine-1@league": 11, "mine@HEAD": 21}


@pytest.mark.slow
def test_a_folder_with_a_hidden_file_from_a_subfolder(write_bot, auction, monkeypatch, capsys):
    write_bot("project/v1/bot.py", "return int(open('.bid').read())")
    write({"project/v1/.bid": "5"})
    commit()
    monkeypatch.chdir("project")
    names = ["v1/@HEAD", "./v1", f"{Path('v1').resolve()}@HEAD"]
    assert len({bot.fingerprint for bot in find_bots(auction, names)}) == 1
    write({"v1/.bid": "6"})
    before = state_of("../.git")
    assert bids("./v1@HEAD", "even")["v1@HEAD"] == 6
    assert "v1@HEAD has today's v1/.bid" in capsys.readouterr().err
    assert state_of("../.git") == before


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
        ("return len(open('{here}/net.bin').read())", "mine@HEAD", "uses today's net.bin"),
    ],
)
def test_what_a_commit_cannot_give_is_refused(write_bot, auction, bid, name, message):
    write_bot("mine", bid.format(here=Path.cwd()), "import os")
    write({"net.bin": "1"})
    commit()
    write({"net.bin": "2"})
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


def fingerprints(auction, *bots):
    return {bot.fingerprint for bot in find_bots(auction, bots)}


BOOK = "return int(open(BOOK).read()) if os.path.exists(BOOK) else 1"


@pytest.mark.slow
@pytest.mark.parametrize("ignored", ["books", ""])
def test_on_a_clean_tree_head_is_the_same_version(write_bot, auction, capsys, ignored):
    write_bot("mine", BOOK, "import os\nBOOK = f'books/{32}.json'")
    write({".gitignore": ignored})
    commit()
    write({"books/32.json": "7"})
    assert len(fingerprints(auction, "mine", "mine@HEAD")) == 1
    assert "mine@HEAD has today's books/32.json" in capsys.readouterr().err


@pytest.mark.slow
def test_a_revision_lacks_a_file_that_was_committed_later(write_bot):
    write_bot("mine", BOOK, "import os\nBOOK = 'book'")
    commit()
    write({"book": "7"})
    commit()
    assert bids("mine", "mine@HEAD~1") == {"mine": 7, "mine@HEAD~1": 1}


@pytest.mark.slow
def test_unchanged_files_keep_their_line_ends_and_their_times(write_bot, auction):
    write_bot(
        "mine",
        "return len(open(max(glob.glob('nets/*'), key=os.path.getmtime)).read())",
        "import glob, os",
    )
    write({"nets/a": "1\n", "nets/b": "22\n"})
    os.utime("nets/b", (0, 0))
    commit()
    git("config", "core.autocrlf", "true")
    assert len(fingerprints(auction, "mine", "mine@HEAD")) == 1


POINTER = "version https://git-lfs.github.com/spec/v1"
# As Git LFS: a pointer names the content, and an object that is absent cannot be fetched.
CLEAN = f"echo {POINTER}; cat"
SMUDGE = "tail -n 1 | grep -v absent"


@pytest.mark.slow
def test_large_files_come_as_the_commit_says(write_bot, auction):
    git("init", "-q")
    for name, value in (("clean", CLEAN), ("smudge", SMUDGE), ("required", "true")):
        git("config", f"filter.lfs.{name}", value)
    write_bot("mine", "return int(open('net.bin').read())")
    write_bot("other", "return len(open('film.bin').read())")
    write({".gitattributes": "*.bin filter=lfs", "net.bin": "3\n", "film.bin": "absent\n"})
    commit()
    write({".gitattributes": "", "net.bin": "5\n"})
    commit()
    assert bids("mine", "mine@HEAD~1") == {"mine": 5, "mine@HEAD~1": 3}
    with pytest.raises(ArenaError, match=r"needs film\.bin, but git gives only its LFS pointer"):
        find_bots(auction, ["other@HEAD~1"])


@pytest.mark.slow
@pytest.mark.parametrize("change", [("mv", "kit", "moved"), ("rm", "-q", "kit")])
def test_a_submodule_is_found_after_it_has_gone(write_bot, auction, far, monkeypatch, change):
    with monkeypatch.context() as patch:
        patch.chdir(far)
        write({"book": "7"})
        commit()
    write_bot("mine", BOOK, "import os\nBOOK = 'kit/book'")
    write_bot("other", "return 2")
    git("init", "-q")
    git("submodule", "add", "-q", str(far), "kit")
    commit()
    assert len(fingerprints(auction, "mine", "mine@HEAD")) == 1
    git(*change)
    commit()
    assert bids("mine", "mine@HEAD~1") == {"mine": 1, "mine@HEAD~1": 7}
    shutil.rmtree(".git/modules")
    shutil.rmtree("moved", ignore_errors=True)
    assert len(fingerprints(auction, "other", "other@HEAD~1")) == 1
    with pytest.raises(ArenaError, match="needs the submodule kit"):
        find_bots(auction, ["mine@HEAD~1"])


@pytest.mark.slow
def test_a_revision_lacks_a_folder_that_was_committed_later(write_bot):
    top = "import os\ntry: from tactics import V\nexcept ImportError: V = 1"
    late = "len(view.lots) > 10 and os.path.exists('books/a')"
    write_bot("mine", f"return V + 10 * os.path.isdir('tactics') + ({late})", top)
    commit()
    write({"tactics/__init__.py": "V = 2", "tactics/__pycache__/a.pyc": "", "books/a": ""})
    commit()
    run = orchestrator.run("mine@HEAD~1,even", "short,long", 1, game="auction", workers=0)
    assert spent(run, "mine@HEAD~1") == {1}
