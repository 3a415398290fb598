"""A bot's data is fingerprinted and frozen, however its code comes by the path."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.studies.options import Options
from orchestrator.studies.tournament.study import open_tournament
from orchestrator.tournament.bots.originals import MAX_BYTES
from tests.tournament.support import spent, stored, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("in_git")]

TOP = """
import glob, os
from importlib import import_module
from pathlib import Path
HERE = Path(__file__).resolve().parent
unknown = "SIZE".lower()
"""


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
def test_a_file_at_an_absolute_path_counts(
    play, write_bot, fingerprint, far, monkeypatch, file, read
):
    monkeypatch.setenv("NET", str(far / "net"))
    write_bot("mine", f"return int({read.replace('FAR', str(far))})", TOP + "import linecache")
    (far / file).write_text("1")
    before = fingerprint()
    assert spent(play("mine,even", out="old"), "mine") == {1}
    (far / file).write_text("22")
    assert fingerprint() != before
    with pytest.raises(ArenaError, match=f"{far / file}, which has changed"):
        play("mine@old,even")


def test_no_game_is_stored_once_such_a_file_has_changed(write_bot, far):
    (far / "net.txt").write_text("1")
    write_bot("mine", 'return int((Path.home() / "net.txt").read_text())', TOP)
    with open_tournament("mine,even", Options(game="auction", workers=0, out="run")) as study:
        arena, plan = study.arena, study.plan
        next(games := arena.play(plan))
        (far / "net.txt").write_text("22")
        with pytest.raises(ArenaError, match="which has changed"):
            next(games)
    assert stored("run") == 1


def test_a_bot_that_rewrites_its_file_at_an_absolute_path_is_refused(play, write_bot, far):
    (far / "net.txt").write_text("1")
    top = TOP + 'NET = Path.home() / "net.txt"'
    write_bot("mine", 'NET.write_text(NET.read_text() + " ")\nreturn 1', top)
    with pytest.raises(ArenaError, match=r"net\.txt, which has changed"):
        play("mine,even")


def test_a_file_too_large_to_freeze_is_used_at_its_absolute_path(play, write_bot, far):
    with (far / "net.bin").open("wb") as file:
        file.write(b"7")
        file.truncate(MAX_BYTES + 1)
    write_bot("mine", 'return int((Path.home() / "net.bin").open().read(1))', TOP)
    assert spent(play("mine,even"), "mine") == {7}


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
    write({"size": "2", "secret": ""})
    write_bot("./open.py", "return int((HERE / unknown).read_text())", TOP)
    run = play("./open.py,even")
    assert spent(run, "open") == {2}
    archive = zipfile.ZipFile(run.path / "bots" / f"{run.manifest.bots['open'].code}.zip")
    assert {name for name in archive.namelist() if name[0] != "."} == {"open.py", "size"}


LATE = "if len(view.lots) > 10:\n    return int({})\nreturn 1"  # never on the first of BOTH_MAPS
BOTH_MAPS = "short,long"


@pytest.mark.parametrize(
    ("file", "read"),
    [
        ("bots/late.txt", '(HERE / "late.txt").read_text()'),
        ("late.txt", 'open("late.txt").read()'),
        ("bots/kit/late.py", 'import_module("kit.late").__doc__'),
    ],
)
def test_a_named_file_needs_no_declaration_however_late_it_is_read(play, write_bot, file, read):
    write_bot("mine", LATE.format(read), TOP)
    write({file: '"3"' if file.endswith(".py") else "3"})
    assert spent(play("mine,even", BOTH_MAPS), "mine", "long") == {3}


@pytest.mark.parametrize(
    "read",
    [
        "(HERE / unknown).read_text()",
        "(HERE / unknown).read_text() if (HERE / unknown).exists() else 1",
        "(HERE.parents[1] / unknown).read_text()",
        "(Path.home() / unknown).read_text()",
        "[p.read_text() for p in HERE.iterdir() if not p.suffix and p.is_file()][0]",
        '(HERE / "book").joinpath("a", unknown).read_text()',
        '(HERE / f"{unknown}.json").read_text()',
        '(HERE / "book/a" / unknown).read_text() if (HERE / "book/a").is_dir() else 1',
        '(HERE / f"{unknown}s" / unknown).read_text() if (HERE / f"{unknown}s").is_dir() else 1',
        'next(HERE.glob("*.json")).read_text()',
        'import_module(f"kit.{unknown}").__doc__',
        "exec(f'import {unknown}2', globals()) or eval(f'{unknown}2.__doc__')",
    ],
)
def test_any_other_late_file_stops_the_run_with_a_line_that_mends_it(
    play_anywhere, write_bot, far, monkeypatch, read
):
    write({"in/bots/size": "3", "size": "3", far / "size": "3", "in/bots/size2.py": '"3"'})
    write({"in/bots/book/a/size": "3", "in/bots/size.json": "3", "in/bots/kit/size.py": '"3"'})
    write({"in/bots/sizes/size": "3"})
    monkeypatch.chdir("in")
    path = write_bot("in/bots/mine.py", LATE.format(read), TOP)
    with pytest.raises(ArenaError, match=r"reached for .*size") as stop:
        play_anywhere("mine,even", BOTH_MAPS, out="run")
    assert "long" not in set(orchestrator.load("run").games["map"])
    path.write_text(path.read_text() + str(stop.value).splitlines()[-1])
    assert spent(play_anywhere("mine,even", BOTH_MAPS), "mine", "long") == {3}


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


def test_a_bot_that_moves_to_its_folder_finds_its_data_and_moves_nobody_else(play, write_bot):
    start = Path.cwd()
    write_bot("mine", 'return int(open("size.txt").read())', TOP + "os.chdir(HERE)")
    write_bot("still", "assert Path.cwd() == HERE.parent\nreturn 1", TOP)
    write_bot("stray", 'os.chdir("/")\nreturn 2', TOP)
    Path("bots/size.txt").write_text("3")
    run = play("mine,still")
    assert (spent(run, "mine"), spent(run, "still")) == ({3}, {1})
    assert spent(play("stray,even"), "stray") == {2}
    assert Path.cwd() == start


def test_changing_a_frozen_file_spares_the_original(play, write_bot):
    top = TOP + 'SIZE = HERE / "size.txt"'
    write_bot("mine", 'SIZE.write_text("4")\nreturn int(SIZE.read_text())', top)
    Path("bots/size.txt").write_text("3")
    assert spent(play("mine,even"), "mine") == {4}
    assert Path("bots/size.txt").read_text() == "3"


def test_a_folder_that_it_makes_late_for_its_output_is_no_question(play, write_bot):
    write({"size/old.csv": ""})
    write_bot("mine", LATE.format("os.path.exists(unknown) or os.makedirs(unknown) or 3"), TOP)
    assert spent(play("mine,even", BOTH_MAPS, seeds=1), "mine", "long") == {3}


def test_threads_may_read_at_once(play, write_bot):
    write({f"nets/{n % 4}/a/{n}": "1" * 50_000 for n in range(40)})
    top = "from concurrent.futures import ThreadPoolExecutor\n"
    top += "with ThreadPoolExecutor(8) as pool:\n"
    top += (
        "    V = sum(pool.map(lambda n: open(f'nets/{n % 4}/a/{n}').read().count('1'), range(40)))"
    )
    write_bot("mine", "return V // 50_000", top)
    run = play("mine,even", seeds=1)
    assert (spent(run, "mine"), run.games["repeatable"].all()) == ({40}, True)


def test_a_listing_shows_logs_and_passes_over_a_name_that_is_not_text(play, write_bot):
    write({"history/a.log": "3", os.fsdecode(b"history/\xff"): "", ".gitignore": "history"})
    top = "data = []\nLOGS = [name for name in os.listdir('history') if name.endswith('log')]"
    write_bot("mine", "return sum(int(open(f'history/{name}').read()) for name in LOGS)", TOP + top)
    assert spent(play("mine,even", seeds=1), "mine") == {3}
