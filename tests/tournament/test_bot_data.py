"""A bot's data is fingerprinted and frozen, however its code comes by the path."""

import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from orchestrator.errors import ArenaError
from orchestrator.game import MapSource, Setup
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.options import make_conditions
from orchestrator.tournament.plan import GameSpec
from tests.tournament.support import stored
from tests.tournament.test_bots import spent

TOP = """
import glob, os
from importlib import import_module
from pathlib import Path
HERE = Path(__file__).resolve().parent
unknown = "SIZE".lower()
"""


@pytest.fixture
def fingerprint(auction):
    return lambda bot="mine": find_bots(auction, [bot], in_process=True)[0].fingerprint


@pytest.mark.parametrize(
    ("file", "path"),
    [
        ("size.json", 'HERE / f"{unknown}.json"'),
        ("size.json", 'HERE / (unknown + ".json")'),
        ("size.json", 'HERE / ("%s.json" % unknown)'),
        ("size.json", 'HERE.joinpath("{}.json".format(unknown))'),
        ("size.json", 'f"{HERE}/{unknown}.json"'),
        ("size.json", 'os.path.dirname(__file__) + "/size.json"'),
        ("size.json", 'os.path.join(os.path.dirname(__file__), f"{unknown}.json")'),
        ("size.json", 'Path(__file__).with_name(unknown).with_suffix(".json")'),
        ("size.json", 'next(HERE.glob("*.json"))'),
        ("size.json", 'glob.glob(str(HERE / "*.json"))[0]'),
        ("size.json", '[p for p in HERE.iterdir() if p.suffix[1:] == "json"][0]'),
        ("size", "HERE / unknown"),
        ("a/b/size.json", 'next(HERE.rglob("*.json"))'),
        ("size/net.bin", 'HERE / unknown / "net.bin"'),
        ("size.json", 'Path.cwd() / "bots" / f"{unknown}.json"'),
        ("mine.cfg", '__file__.replace(".py", ".cfg")'),
        ("../shared/size.json", 'Path(__file__).parents[1] / "shared" / f"{unknown}.json"'),
    ],
)
def test_a_computed_path_is_followed(play, write_bot, fingerprint, file, path):
    write_bot("mine", f"return int(open({path}).read())", TOP)
    data = Path("bots", file)
    data.parent.mkdir(parents=True, exist_ok=True)
    data.write_text("3")
    before = fingerprint()
    for bystander in ("bots/neighbour.py", "secret.json", "bots/mine.log"):
        Path(bystander).write_text("# new")
    assert fingerprint() == before
    play("mine,even", out="old")
    data.write_text("5")
    assert fingerprint() != before
    shutil.rmtree("bots")
    assert spent(play("mine@old,even"), "mine@old") == {3}


def test_a_computed_import_is_followed(play, write_bot):
    write_bot("mine", "return SIZE", TOP + 'SIZE = import_module(f"plans.{unknown}").SIZE')
    Path("bots/plans").mkdir()
    Path("bots/plans/size.py").write_text("SIZE = 4")
    assert spent(play("mine,even"), "mine") == {4}


def test_a_file_that_is_trained_and_read_counts(play, write_bot):
    top = TOP + 'NET = HERE / "net.txt"\ndef train(): NET.write_text("1")'
    write_bot("mine", "return int(NET.read_text())", top)
    Path("bots/net.txt").write_text("6")
    assert spent(play("mine,even"), "mine") == {6}


@pytest.fixture
def far(tmp_path_factory, monkeypatch):
    """A folder outside the working directory, which is also the home folder."""
    folder = tmp_path_factory.mktemp("far")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("NET", str(folder / "net"))
    return folder


@pytest.mark.parametrize(
    ("file", "read"),
    [
        ("net.txt", 'open("FAR/net.txt").read()'),
        ("net", 'open("FAR/net").read()'),
        ("net.txt", 'linecache.getline("FAR/net.txt", 1)'),
        ("size", '(Path("FAR") / unknown).read_text()'),
        ("net.txt", '(Path.home() / "net.txt").read_text()'),
        ("net.txt", 'open(os.path.expanduser("~/net.txt")).read()'),
        ("net", 'open(os.environ["NET"]).read()'),
        ("net", 'Path(os.environ.get("NET", "other")).read_text()'),
    ],
)
def test_a_file_at_an_absolute_path_counts(play, write_bot, fingerprint, far, file, read):
    write_bot("mine", f"return int({read.replace('FAR', str(far))})", TOP + "import linecache")
    (far / file).write_text("1")
    before = fingerprint()
    assert spent(play("mine,even", out="old"), "mine") == {1}
    (far / file).write_text("22")
    assert fingerprint() != before
    with pytest.raises(ArenaError, match=f"{far / file}, which has changed"):
        play("mine@old,even")


def test_no_game_is_stored_once_such_a_file_has_changed(play, write_bot, far):
    (far / "net.txt").write_text("1")
    write_bot("mine", 'return int((Path.home() / "net.txt").read_text())', TOP)
    write_bot("editor", 'os.system("echo 22 > ~/net.txt")\nreturn 1', TOP)
    with pytest.raises(ArenaError, match="which has changed"):
        play("mine,editor", out="run")
    assert stored("run") == 1


def test_a_bot_may_rewrite_its_own_file_at_an_absolute_path(play, write_bot, far):
    (far / "net.txt").write_text("1")
    top = TOP + 'NET = Path.home() / "net.txt"'
    write_bot("mine", 'NET.write_text(NET.read_text() + " ")\nreturn 1', top)
    assert len(play("mine,even").games) == 4


@pytest.mark.parametrize("absolute", [False, True])
def test_the_file_of_a_class_from_a_cell_counts(auction, fingerprint, far, absolute):
    name = str(far / "size.txt") if absolute else "size.txt"

    class Cell(auction.bot_class):
        __module__ = "notebook"

        def __init__(self):
            self.size = int(Path(name).read_text())

    Path(name).write_text("1")
    before = fingerprint(Cell)
    Path(name).write_text("22")
    assert fingerprint(Cell) != before


def test_the_working_directory_is_never_taken_whole(play, write_bot):
    Path("size").write_text("2")
    top = TOP + "def beside(name): return HERE / name"
    write_bot("./known.py", 'return int(beside("size").read_text())', top)
    assert spent(play("./known.py,even"), "known") == {2}
    write_bot("./open.py", "return int(beside(unknown).read_text())", top)
    with pytest.raises(ArenaError, match="any file of the working directory"):
        play("./open.py,even")


def test_data_out_of_reach_is_refused(play, write_bot, monkeypatch):
    write_bot("mine", top=TOP + 'FOUND = (HERE.parent / "net.txt").exists()')
    Path("net.txt").touch()
    monkeypatch.chdir("bots")
    with pytest.raises(ArenaError, match="a folder that holds both"):
        play("./mine.py,even")


def test_a_bot_frozen_from_two_folders_thaws_both_times(play, write_bot, monkeypatch, tmp_path):
    write_bot("mine", 'return int((HERE / "size.txt").read_text())', TOP)
    Path("bots/size.txt").write_text("3")
    play("mine,even", out="run")
    monkeypatch.chdir("bots")
    play("./mine.py,./mine.py", out=tmp_path / "run")
    assert spent(play("mine#2@../run,even"), "mine@run") == {3}


def test_a_relative_path_reaches_the_frozen_copy_in_mid_game(play, write_bot):
    write_bot("mine", 'return int(Path("bots/size.txt").read_text())', TOP)
    Path("bots/size.txt").write_text("3")
    play("mine,even", out="old")
    Path("bots/size.txt").write_text("5")
    run = play("mine,mine@old")
    assert (spent(run, "mine"), spent(run, "mine@old")) == ({5}, {3})


@pytest.mark.parametrize(
    ("path", "kept"),
    [
        ('"mine.log"', "mine.log"),
        ('f"logs/{unknown}.txt"', "logs/size.txt"),
        ('HERE / "mine.log"', "bots/mine.log"),
    ],
)
@pytest.mark.parametrize("bid", ["3", 'int(Path("bots/size.txt").read_text())'])
def test_a_log_lands_where_it_would_without_freezing(play, write_bot, path, kept, bid):
    write_bot("mine", f'with open({path}, "a") as log:\n    log.write("x")\nreturn {bid}', TOP)
    Path("bots/size.txt").write_text("3")
    Path("logs").mkdir()
    assert spent(play("mine,even"), "mine") == {3}
    first = Path(kept).read_text()
    play("mine,even", out="again")
    assert Path(kept).read_text() == 2 * first != ""


def test_a_bot_that_moves_to_its_folder_finds_its_data_and_moves_nobody_else(play, write_bot):
    start = Path.cwd()
    write_bot("mine", 'return int(open("size.txt").read())', TOP + "os.chdir(HERE)")
    write_bot("still", f"assert os.getcwd() == {str(start)!r}\nreturn 1", TOP)
    write_bot("stray", 'os.chdir("/")\nreturn 2', TOP)
    Path("bots/size.txt").write_text("3")
    run = play("mine,still")
    assert (spent(run, "mine"), spent(run, "still")) == ({3}, {1})
    assert spent(play("stray,even"), "stray") == {2}
    assert Path.cwd() == start


def test_games_are_stored_while_a_bot_is_in_its_frozen_folder(auction):
    Path("frozen").mkdir()
    even, fair = find_bots(auction, "even,fair")
    setup = Setup(MapSource("short"), 1, make_conditions(auction))
    with Arena(auction, "run", workers=0) as arena:
        list(arena.play([GameSpec(even, fair, setup)]))
        with chdir("frozen"):
            arena.__exit__()
    assert stored("run") == 1


def test_changing_a_frozen_file_spares_the_original(play, write_bot):
    top = TOP + 'SIZE = HERE / "size.txt"'
    write_bot("mine", 'SIZE.write_text("4")\nreturn int(SIZE.read_text())', top)
    Path("bots/size.txt").write_text("3")
    assert spent(play("mine,even"), "mine") == {4}
    assert Path("bots/size.txt").read_text() == "3"
