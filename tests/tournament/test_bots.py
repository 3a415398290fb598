"""Naming, fingerprints, freezing, and keeping bots apart."""

import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest

from orchestrator.errors import ArenaError
from orchestrator.studies.options import Options
from orchestrator.studies.tournament.study import open_tournament
from orchestrator.tournament.bots.naming import split_names
from orchestrator.tournament.bots.originals import MAX_BYTES
from orchestrator.tournament.bots.seats import built_in
from tests.tournament.support import errors, orchestrate, rows, spent, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("in_git")]


def test_commas_part_bots_and_settings():
    assert split_names(" a:x=1, y=2 ,b,,=1+1,c:z=3,") == ["a:x=1,y=2", "b", "=1+1", "c:z=3"]


def test_settings_reach_a_bot_with_an_init_of_its_own(play):
    Path("mine.py").write_text(
        "from auction import Bot\nfrom orchestrator.bot import param\n"
        "class Mine(Bot):\n    size = param(1, 0, 9)\n"
        "    def __init__(self): self.double = 2 * self.size\n"
        "    def bid(self, view): return self.double\n"
    )
    run = play("./mine.py:size=4,./mine.py")
    assert (spent(run, "mine:size=4"), spent(run, "mine")) == ({8}, {2})


def test_a_default_spelled_out_changes_no_fingerprint(fingerprint):
    assert fingerprint("fair") == fingerprint("fair:zeal=1") != fingerprint("fair:zeal=2")


def test_a_fingerprint_covers_helpers_and_data_but_not_logs_or_neighbours(write_bot, fingerprint):
    top = """
        from pathlib import Path
        from kit.tools import SIZE
        HERE = Path(__file__).parent
        LOG = HERE / "trace.txt"
        def later(n):
            import lazy
            open("mine.log"), open("bots/from_cwd.txt"), HERE / "book"
            return Path(__file__).with_suffix(".json"), f"net_{n}.npy", "other", f"o{n}", "*"
        open(LOG, "a").close()
    """
    write_bot("mine", top=top)
    counted = ["kit/__init__.py", "kit/deep.py", "lazy.py", "from_cwd.txt"]
    ignored = ["trace.txt", "mine.log", "other.py", "other/a.txt", "kit/unused.py", "book/x.log"]
    ignored += ["book/a/b.txt", "mine.json", "net_1.npy"]  # no string is their whole name
    for name in counted + ignored:
        Path("bots", name).parent.mkdir(parents=True, exist_ok=True)
        Path("bots", name).write_text("")
    Path("bots/kit/tools.py").write_text("from . import deep\nSIZE = 1")
    for name in counted + ignored:
        before = fingerprint("mine")
        Path("bots", name).write_text("# edited")
        assert (fingerprint("mine") != before) == (name in counted), name


def test_a_fingerprint_is_the_same_from_any_folder(write_bot, fingerprint, monkeypatch):
    path = write_bot("mine", top="import helper")
    Path("bots/helper.py").touch()
    here = fingerprint("mine")
    monkeypatch.chdir("bots")
    assert fingerprint("./mine.py") == fingerprint(path) == here


def test_an_edited_bot_is_a_new_version_and_the_old_one_stays_playable(play, write_bot):
    write_bot("mine", "return SIZE", top="SIZE = int(open('bots/size.txt').read())")
    Path("bots/size.txt").write_text("3")
    play("mine,even,fair", out="results/old")
    Path("bots/size.txt").write_text("5")
    run = play("mine,even,fair", out="results/old")
    [edited] = set(run.games["bot_a"]) - {"mine", "even", "fair"}
    assert len(run.games) == 12 + 8
    assert (spent(run, "mine"), spent(run, edited)) == ({3}, {5})

    shutil.rmtree("bots")
    run = play(["mine@old", f"{edited}@results/old", "fair:zeal=0@old"])
    assert len(run.manifest.bots) == 3
    assert [spent(run, label) for label in run.manifest.bots] == [{3}, {5}, {0}]


def test_an_installed_bot_that_has_changed_plays_from_its_frozen_source(play, monkeypatch):
    first = play("rush,expert", game="tinyhold", seeds=1, max_ticks=1500, out="old")
    monkeypatch.setattr(built_in, "is_unchanged", lambda code, prefix: False)
    again = play("rush@old,expert@old", game="tinyhold", seeds=1, max_ticks=1500)
    assert not errors(again)
    assert list(again.games["state_hash"]) == list(first.games["state_hash"])


def test_editing_during_a_run_changes_nothing(auction, write_bot):
    write_bot("mine", "import helper\nreturn helper.SIZE + int(open('bots/size.txt').read())")
    write({"bots/helper.py": "SIZE = 2", "bots/size.txt": "1"})
    with open_tournament("mine,even", Options(game="auction", workers=0), seeds=2) as study:
        arena, plan = study.arena, study.plan
        write({"bots/helper.py": "SIZE = 9", "bots/size.txt": "9", "bots/mine.py": ""})
        list(arena.play(plan))
        assert spent(arena.run(), "mine") == {3}


def test_helpers_of_the_same_name_stay_apart(play, write_bot):
    for name, size in (("a", 1), ("b", 2)):
        write_bot(
            f"my {name}/{name}.py", "import util\nreturn util.SIZE + SIZE", "from util import SIZE"
        )
        Path(f"my {name}/util.py").write_text(f"SIZE = {size}")
    run = play(["my a/a.py", "my b/b.py"])
    assert (spent(run, "a"), spent(run, "b")) == ({2}, {4})
    assert "util" not in sys.modules


@pytest.mark.parametrize(
    ("helper", "top"),
    [
        ("bots/lib/util.py", "sys.path.insert(0, str(HERE / 'lib'))\nimport util"),
        ("lib/util.py", "sys.path.append(os.path.join(HERE, '..', 'lib'))\nimport util"),
        ("lib/util.py", "sys.path.append('lib')\nimport util"),
        ("lib/util.py", "sys.path.append('CWD/lib')\nimport util"),
        ("util.py", "sys.path.insert(0, str(HERE.parent))\nimport util"),
        ("util.py", "import util"),
        ("bots/util.py", "from bots import util"),
    ],
)
def test_a_helper_in_another_folder_is_frozen_and_kept_apart(play, write_bot, helper, top):
    start = "import os, pathlib, sys\nHERE = pathlib.Path(__file__).parent\n"
    write_bot("mine", "return util.SIZE", start + top.replace("CWD", str(Path.cwd())))
    Path(helper).parent.mkdir(exist_ok=True)
    Path(helper).write_text("SIZE = 3")
    play("mine,even", out="old")
    Path(helper).write_text("SIZE = 5")
    run = play("mine,mine@old")
    assert (spent(run, "mine"), spent(run, "mine@old")) == ({5}, {3})


def test_no_state_carries_to_another_seat_or_game(play, write_bot):
    top = "import dataclasses, util\ncalls = []\n@dataclasses.dataclass\nclass Note: size: 'int'"
    write_bot("mine", "calls.append(1), util.calls.append(1)\nreturn len(calls + util.calls)", top)
    Path("bots/util.py").write_text("calls = []")
    run = play("mine,mine")
    assert spent(run, "mine") == spent(run, "mine#2") == {2}


def test_global_generators_repeat_on_any_worker(play, write_bot):
    write_bot(
        "mine", "import numpy, random\nreturn numpy.random.randint(50) + random.randint(0, 50)"
    )
    here = play("mine,random", seeds=8)
    assert len(spent(here, "mine")) > 3
    assert rows(play("mine,random", seeds=8, workers=2)) == rows(here)


def test_a_class_without_a_file_plays_on_ray_and_keeps_no_state(play, auction):
    size = 3

    class Cell(auction.bot_class):
        calls = []  # noqa: RUF012

        def bid(self, view):
            self.calls.append(1)
            return size * len(self.calls)

    here = play([Cell, Cell])
    assert spent(here, "Cell") == spent(here, "Cell#2") == {3}
    assert rows(play([Cell, Cell], workers=2)) == rows(here)
    assert Cell.calls == []


def test_a_scripts_class_keeps_its_fingerprint_until_what_it_uses_changes(write_bot):
    top = """
        import helper
        from orchestrator.installed import load_game
        from orchestrator.tournament.bots.registry import find_bots
        WORDS = {"a", "b", "c", "d"}
        def size(): return len(WORDS) + helper.SIZE
    """
    source = write_bot("script.py", "return size()", top).read_text()
    source += "print(find_bots(load_game('auction'), [Mine])[0].fingerprint)"

    def printed(script, helper="SIZE = 1"):
        Path("script.py").write_text(script)
        Path("helper.py").write_text(helper)
        return subprocess.check_output([sys.executable, "-B", "script.py"])

    first = printed(source)
    assert printed(f"\n\nunused = 1\n{source}") == first
    assert printed(source.replace('"d"', '"e"')) != first
    assert printed(source, helper="SIZE = 2") != first


def test_odd_names_stay_text(play, write_bot):
    names = ["v6\\", 'a "b"', "<b>", "$a_$", "São Tomé", "NA", "007", "=1+1", "[red]", "a@b", "x/y"]
    for size, name in enumerate(names):
        write_bot(name, f"return {size}")
    done = orchestrate(
        "--game=auction", "--bots", ",".join(names), "--seeds=1", "--workers=0", "--out=r"
    )
    assert done.returncode == 0, done.stderr
    assert set(pd.read_parquet("r/games")["bot_a"]) == set(names)
    assert all(name in done.stdout for name in names)
    write_bot("a\x1b[2J")
    with pytest.raises(ArenaError, match="not printable"):
        play(["a\x1b[2J", "even"])


def test_a_file_never_silently_loses_to_an_installed_bot(play, write_bot):
    write_bot("random", "return random.randint(7, 7)", top="import random")
    with pytest.raises(ArenaError, match="both an installed bot and bots/random"):
        play("random,even")
    assert spent(play("./bots/random.py,even"), "random") == {7}


def test_a_bot_past_the_size_limit_is_refused_unread(play, write_bot):
    write_bot("mine", top="WEIGHTS = open('bots/weights.bin')")
    with Path("bots/weights.bin").open("wb") as file:
        file.truncate(100 * MAX_BYTES)
    with pytest.raises(ArenaError, match="256 MB"):
        play("mine,even")


def test_the_files_of_a_bot_are_listed_with_their_reasons():
    write(
        {
            "bots/mine.py": """
                import helper, numpy
                from tinyhold_bots.idle import Idle
                BOOK = open("bo" + "ok".lower()).read(), open(".env").read()
                class Mine(Idle):
                    data = ["nets/*"]
                    def later(self): return "late.json", ".other", "key.pem"
            """,
            **dict.fromkeys(["bots/helper.py", "book", "bots/nets/a", "late.json", ".env"], "#"),
            **dict.fromkeys(["bots/neighbour.py", ".other", "key.pem"], ""),
            ".gitignore": "*.pem",
        }
    )
    done = orchestrate("bots", "mine")
    assert dict(line.split(maxsplit=1) for line in done.stdout.splitlines()[1:-1]) == {
        "book": "read in its first game",
        "bots/helper.py": "imported",
        "bots/mine.py": "the bot's file",
        "bots/nets/a": "declared in `data`",
        "late.json": "named in mine.py",
        "key.pem": "present by name only, and empty",
        ".env": "hidden, so it counts but is never stored",
        "tinyhold_bots/__init__.py": "part of the built-in bots",
        "tinyhold_bots/idle.py": "part of the built-in bots",
    }
    assert done.stdout.splitlines()[-1].split()[:2] == ["numpy", version("numpy")]
