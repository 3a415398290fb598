"""A guarded file is stored only if the bot opens it or declares it."""

import stat
from pathlib import Path

import pytest

import orchestrator
from orchestrator.errors import ArenaError
from tests.tournament.damage import SECRET
from tests.tournament.support import git, holds, line_of, orchestrate, spent, write

pytestmark = pytest.mark.slow

TOP = "import glob, os\nfrom pathlib import Path\nname = 'CREDENTIALS'.lower()\n"
READ = "return int(open('weights.txt').read())"
MIGHT_NEED = {
    "a listing": "os.listdir()",
    "a walk": "list(os.walk('.'))",
    "a glob": "glob.glob('*.json')",
    "a test": "os.path.exists(f'{name}.json')",
    "a string": "def never_called(): open('credentials.json')",
}


@pytest.fixture(params=["ignored", "no git"])
def secrets(request):
    write({"credentials.json": SECRET, "weights.txt": "3", ".gitignore": "*.json\n*.txt"})
    if request.param == "ignored":
        git("init", "-q")


@pytest.mark.parametrize("way", MIGHT_NEED)
def test_a_file_that_it_might_need_is_asked_about(play, write_bot, secrets, way):
    path = write_bot("mine", READ, TOP + MIGHT_NEED[way])
    source = path.read_text()
    with pytest.raises(ArenaError, match=r"might need credentials\.json\.") as refusal:
        play("mine,even", out="run")
    assert (line_of(refusal), Path("run").exists()) == (
        '    data = ["../credentials.json"]\n',
        False,
    )
    path.write_text(source + "    data = []")
    run = play("mine,even", seeds=1)
    assert (spent(run, "mine"), holds(run.path, SECRET)) == ({3}, False)


def test_a_name_that_is_only_computed_is_no_question(play, write_bot, secrets):
    write_bot("mine", READ, TOP + "def never_called(): open(f'{name}.json')")
    assert not holds(play("mine,even", seeds=1).path, SECRET)


def test_a_listing_by_an_absolute_path_stores_nothing(play, write_bot, far):
    write({far / "Downloads/tax.pdf": SECRET, far / "Downloads/net.txt": "3"})
    top = TOP + "[NET] = (p for p in (Path.home() / 'Downloads').iterdir() if p.suffix == '.txt')"
    write_bot("mine", "return int(NET.read_text())", top)
    run = play("mine,even", seeds=1)
    assert (spent(run, "mine"), holds(run.path, SECRET)) == ({3}, False)


def test_a_folder_bots_ignored_files_are_asked_about(play, write_bot):
    path = write_bot("v1/bot.py", "return 1")
    write({"v1/key.pem": SECRET, "v1/book": "", "v1/__pycache__/a": "", ".gitignore": "*.pem"})
    git("init", "-q")
    with pytest.raises(ArenaError, match=r"might need v1/key\.pem\. A file that git ignores") as no:
        play("./v1/,even")
    path.write_text(path.read_text() + line_of(no))
    assert holds(play("./v1/,even", seeds=1).path, SECRET)


@pytest.mark.parametrize("before", ["pass", "os.rename(NAME, NAME := 'moved')"])
def test_opening_an_undeclared_file_later_stops_the_run(play_anywhere, write_bot, secrets, before):
    late = "NAME = 'weights.txt'\nassert os.path.exists(NAME)\nif len(view.lots) < 99: return 1"
    read = "V = int(open(NAME).read() or 0)\nos.rename(NAME, 'weights.txt')\nreturn V"
    bid = f"{late}\n{before}\n{read}"
    path = write_bot("mine", bid, TOP + "data = []")
    with pytest.raises(ArenaError, match=r"reached for weights\.txt") as stop:
        play_anywhere("mine,even", "short,long")
    path.write_text(path.read_text() + line_of(stop))
    assert spent(play_anywhere("mine,even", "short,long", seeds=1), "mine", "long") == {3}


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
def test_an_archive_is_no_more_readable_than_its_members(play, write_bot, mode):
    write({"weights.txt": "3"})
    Path("weights.txt").chmod(mode)
    write_bot("mine", READ).chmod(0o644)
    play("mine,even", seeds=1, out="old")
    for run in (orchestrator.load("old"), play("mine@old,even", seeds=1)):
        [code] = (bot.code for bot in run.manifest.bots.values() if bot.name == "mine")
        found = stat.S_IMODE((run.path / "bots" / f"{code}.zip").stat().st_mode)
        assert found == mode & stat.S_IMODE(Path("bots/mine.py").stat().st_mode)


def test_an_export_shows_source_and_only_names_data(play, write_bot, secrets):
    write_bot("mine", "return len(open('credentials.json').read())")
    run = play("mine,even", seeds=1)
    done = orchestrate("web", str(run.path), "--export", "site", "--with-source")
    assert done.returncode == 0, done.stderr
    assert (holds(run.path, SECRET), holds("site", SECRET)) == (True, False)
    assert holds("site", '<i class="keyword">def</i> <i class="function">bid</i>')
