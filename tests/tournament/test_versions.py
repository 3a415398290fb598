"""After an edit, the new bot sees the new value, and the old one the old or is refused."""

import importlib
import os
import shutil
import sqlite3
import sys
import time
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

import orchestrator
from orchestrator.analysis.sources import read_sources
from orchestrator.errors import ArenaError
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.options import Limits
from tests.tournament.support import errors, spent, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("in_git")]

TOP = """
import configparser, ctypes, json, os, sqlite3, subprocess, sys
from pathlib import Path
HERE = Path(__file__).parent

class Net:
    def __init__(self, name):
        self.w = int(open(name).read())

def from_c(name):
    descriptor = ctypes.CDLL(None).open(os.fsencode(name), 0)
    return 1 if descriptor < 0 else int(os.read(descriptor, 9))
"""
SETTINGS = {"bots/settings.py": "WEIGHTS = 'w.json'"}
LOADER = {"bots/loader.py": "def load(name): return int(open(name + '.zip').read())"}
# How the bot gets its value, the file that holds it, that file's text, and any other files.
WAYS = {
    "a class": ("V = Net('weights.json').w", "weights.json", "{}", {}),
    "a setting": (
        "import settings; V = int(open(settings.WEIGHTS).read())",
        "w.json",
        "{}",
        SETTINGS,
    ),
    "an ini file": (
        "c = configparser.ConfigParser(); c.read('mine.ini'); V = int(c['a']['v'])",
        "mine.ini",
        "[a]\nv = {}",
        {},
    ),
    "sys.path": ("sys.path += ['FAR']; from kit.v import V", "FAR/kit/v.py", "V = {}", {}),
    "above": ("V = int(open('../models/w.json').read())", "../models/w.json", "{}", {}),
    "results": ("V = int(open('results/best.json').read())", "results/best.json", "{}", {}),
    "an added suffix": ("import loader; V = loader.load('net')", "net.zip", "{}", LOADER),
    "if it exists": (
        "W = HERE / 'w.json'\ndef train(): W.write_text('9')\n"
        "V = int(W.read_text()) if W.exists() else 1",
        "bots/w.json",
        "{}",
        {},
    ),
    "a name in a file": (
        "V = int(open(open('which').read()).read())",
        "a/b",
        "{}",
        {"which": "a/b"},
    ),
    "a root that a folder marks": (
        "R = next(p for p in HERE.resolve().parents if (p / '.git').exists())\n"
        "V = int((R / 'w.json').read_text())",
        "w.json",
        "{}",
        {".git/HEAD": ""},
    ),
    "C": ("V = from_c('w.bin')", "w.bin", "{}", {}),
    "a child": ("V = int(subprocess.check_output(['cat', 'w.bin']))", "w.bin", "{}", {}),
}


def check_versions(play, set_value, name="mine", label="mine"):
    set_value(3)
    play([name, "even"], out="old")
    set_value(5)
    run = play([name, f"{label}@old"])
    assert (spent(run, label), spent(run, f"{label}@old"), errors(run)) == ({5}, {3}, {})
    assert len(play([name, "even"], out="old").games) == 8


@pytest.fixture(autouse=True)
def _one_folder_down(tmp_path, monkeypatch, _in_empty_folder):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir("work")


@pytest.fixture
def write_mine(write_bot):
    return lambda top, bid="return V": write_bot("work/bots/mine.py", bid, TOP + top)


@pytest.mark.parametrize("way", WAYS)
def test_each_version_sees_its_own_value(play_anywhere, write_mine, far, way):
    top, file, text, others = WAYS[way]
    write_mine(top.replace("FAR", str(far)))
    write(others)
    check_versions(play_anywhere, lambda v: write({file.replace("FAR", str(far)): text.format(v)}))


def test_a_database_is_frozen(play_anywhere, write_mine):
    def set_value(value):
        with closing(sqlite3.connect("book.db")) as database:
            database.execute(f"pragma user_version = {value}")

    top = "name = bytes.fromhex('626f6f6b2e6462')  # book.db\n"
    write_mine(top + "[[V]] = sqlite3.connect(name).execute('pragma user_version')")
    check_versions(play_anywhere, set_value)


EDITABLE_FINDER = """
import sys, importlib.util
class Finder:
    def find_spec(self, name, path, target=None):
        if name == "kit":
            return importlib.util.spec_from_file_location(name, "{}/source/__init__.py")
sys.meta_path.append(Finder())
"""


@pytest.mark.parametrize("is_editable", [False, True])
def test_the_users_own_package_is_frozen(play_anywhere, write_mine, far, monkeypatch, is_editable):
    folder = far / ("source" if is_editable else "kit")
    write(
        {
            folder / "__init__.py": "",
            far / "sitecustomize.py": EDITABLE_FINDER.format(far) * is_editable,
        }
    )
    monkeypatch.setenv("PYTHONPATH", str(far), prepend=os.pathsep)
    write_mine("from kit.v import V")
    check_versions(play_anywhere, lambda value: write({folder / "v.py": f"V = {value}"}))
    shutil.rmtree(folder)
    assert spent(play_anywhere("mine@old,even"), "mine@old") == {3}


def test_an_old_version_never_sees_a_file_that_came_later(play_anywhere, write_mine):
    write_mine(WAYS["if it exists"][0])
    play_anywhere("mine,even", out="old")
    write({"bots/w.json": "5"})
    run = play_anywhere("mine,mine@old")
    assert (spent(run, "mine"), spent(run, "mine@old")) == ({5}, {1})


def test_a_file_that_only_c_knows_is_refused_with_a_line_that_mends_it(play_anywhere, write_mine):
    path = write_mine("V = from_c(open('which').read())")
    write({"which": "nets/w.bin", "nets/w.bin": "3"})
    with pytest.raises(ArenaError, match="plays differently from its frozen copy") as refusal:
        play_anywhere("mine,even")
    path.write_text(path.read_text() + str(refusal.value).splitlines()[-1])
    check_versions(play_anywhere, lambda value: write({"nets/w.bin": str(value)}))


@pytest.mark.parametrize("top", ["V = from_c(open('which').read())", "V = int(os.environ['V'])"])
def test_a_change_outside_its_files_makes_a_new_version(
    play_anywhere, write_mine, far, monkeypatch, top
):
    def set_value(value):
        write({"which": str(far / "w"), far / "w": value})
        monkeypatch.setenv("V", value)

    write_mine(top)
    set_value("3")
    play_anywhere("mine,even", out="old")
    set_value("5")
    with pytest.raises(ArenaError, match="cannot be played as it was: it does not repeat game"):
        play_anywhere("mine,mine@old")
    play_anywhere("mine,even", out="new")
    pooled = read_sources([Path("old"), Path("new")])
    assert pooled["bot_a"].value_counts().to_dict() == {"even": 4, "mine@old": 2, "mine@new": 2}
    for _ in range(2):
        run = play_anywhere("mine,even", out="old")
        [later] = set(run.manifest.bots) - {"mine", "even"}
        assert (len(run.games), spent(run, "mine"), spent(run, later)) == (8, {3}, {5})
    set_value("3")
    assert len(play_anywhere("mine,even", out="old").games) == 8


@pytest.mark.parametrize("game", ["tinyhold", "tuxanci"])
def test_a_stored_game_is_repeated_against_the_opponents_commands(play, monkeypatch, game):
    order = "view.move(view.own('pawn'), (N, N))" if game == "tinyhold" else "view.move(N)"
    for name in ("a", "b"):
        write(
            {
                f"bots/{name}.py": f"""
                    import os
                    from orchestrator.{game} import Bot
                    N = int(os.environ["{name}"])
                    class Mine(Bot):
                        def on_turn(self, view): {order}
                """
            }
        )
        monkeypatch.setenv(name, "2")
    options = {"game": game, "seeds": 1, "max_ticks": 200}
    play("a,b", out="old", **options)
    monkeypatch.setenv("b", "4")
    assert not errors(play("a@old,idle", **options))
    with pytest.raises(ArenaError, match="b@old cannot be played as it was"):
        play("b@old,idle", **options)


def test_after_an_upgrade_a_changed_version_plays_as_a_new_one(
    play, write_mine, monkeypatch, capsys
):
    write_mine("V = int(os.environ['V'])")
    monkeypatch.setenv("V", "3")
    old = play("mine,even", out="old")
    monkeypatch.setenv("V", "5")
    monkeypatch.setattr(
        "orchestrator.tournament.bots.versions.stored.arena_version", lambda game: "next"
    )
    run = play("mine@old,even")
    assert run.manifest.bots["mine@old"].fingerprint != old.manifest.bots["mine"].fingerprint
    assert "plays as a new version: the arena has been upgraded" in capsys.readouterr().err


@pytest.mark.parametrize(
    "failure", ["import absent_library", "open(os.environ['LOG'], 'w', 1).write('\\n')"]
)
def test_a_mended_bot_is_rated_without_its_forfeits(
    play_anywhere, write_mine, far, monkeypatch, failure
):
    write_mine("", f"if len(view.lots) == 50: {failure}\nreturn 1")
    monkeypatch.setenv("LOG", "/dev/full")
    (packages := far / "site-packages").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(packages), prepend=os.pathsep)
    monkeypatch.syspath_prepend(packages)
    assert len(errors(play_anywhere("mine,even", "long", out="run"))["mine"]) == 4
    write({packages / "absent_library.py": ""})
    monkeypatch.setenv("LOG", os.devnull)
    table = play_anywhere("mine,even", "long", out="run").ratings().table.set_index("bot")
    [mended] = set(table.index) - {"mine", "even"}
    assert table.loc[mended, ["games", "forfeits"]].tolist() == [4, 0]


def test_the_version_of_a_library_counts(write_mine, fingerprint, far, monkeypatch):
    (packages := far / "site-packages").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(packages), prepend=os.pathsep)
    monkeypatch.syspath_prepend(packages)
    write_mine("from gizmo import V")
    write({packages / "gizmo.py": "V = 1", packages / "gizmo.dist-info/RECORD": "gizmo.py,,"})
    fingerprints = []
    for version in "112":
        write({packages / "gizmo.dist-info/METADATA": f"Name: gizmo\nVersion: {version}"})
        fingerprints.append(fingerprint())
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]


def test_an_unrepeatable_bot_is_told_so(play, write_mine, capsys):
    write_mine("", "return os.urandom(1)[0] // 4")
    assert not play("mine,even", out="old").games["repeatable"].any()
    assert "marked unrepeatable, and cannot be checked" in capsys.readouterr().err
    assert not errors(play("mine@old,even"))
    assert "cannot be checked" in capsys.readouterr().err


@pytest.mark.parametrize("main", ["bot.py", "mine.py", "__init__.py"])
def test_a_folder_is_a_version_like_any_other(play_anywhere, write_bot, fingerprint, main):
    write_bot(f"work/v1/{main}", "return from_c(open('which').read())", TOP + "import helper")
    write({"v1/which": "nets/w", "v1/helper.py": "class Plan(dict): pass", "v1/a.log": ""})
    check_versions(play_anywhere, lambda value: write({"v1/nets/w": str(value)}), "./v1/", "v1")
    shutil.copytree("v1", "bots/v2")
    assert fingerprint("v2") == fingerprint(Path("v1"))


def test_a_folder_of_several_bots_is_refused(play, write_bot):
    write_bot("work/v1/a.py")
    write_bot("work/v1/b.py")
    with pytest.raises(ArenaError, match=r"several bots \(a.py, b.py\)"):
        play("./v1/,even")


def test_a_hidden_file_counts_and_is_never_stored(play, write_mine, fingerprint):
    write_mine("V = int(open('.env').read()[-1])")
    write({".env": "SECRET=3"})
    before, run = fingerprint(), play("mine,even", out="old")
    for archive in map(zipfile.ZipFile, run.path.glob("bots/*.zip")):
        assert not any(b"SECRET" in archive.read(name) for name in archive.namelist())
    write({".env": "SECRET=5"})
    assert fingerprint() != before
    with pytest.raises(ArenaError, match=r"hidden file \.env has changed"):
        play("mine@old,even")


@pytest.fixture
def session(monkeypatch):
    """Imports modules as a notebook would, and forgets them afterwards."""
    monkeypatch.syspath_prepend(Path.cwd())
    before = set(sys.modules)
    yield importlib.import_module
    for name in {"settings", "mine"} - before:
        sys.modules.pop(name, None)


def cell(source, **names):
    namespace = {"__name__": "notebook", **names}
    exec(f"import json\nfrom auction import Bot\nclass Mine(Bot):\n{source}", namespace)
    return namespace["Mine"]


def test_a_notebooks_class_brings_the_file_that_it_reads(play_anywhere):
    bot = cell(" def bid(self, view): return json.load(open('net.json'))['w']")
    check_versions(play_anywhere, lambda v: write({"net.json": f'{{"w": {v}}}'}), bot, "Mine")


@pytest.mark.parametrize("bid", ["return settings.V", "import settings; return settings.V"])
def test_a_value_set_in_a_module_after_importing_plays(play_anywhere, session, bid):
    write({"settings.py": "V = 1"})
    settings = session("settings")
    bot = cell(f" def bid(self, view): {bid}", settings=settings)
    check_versions(play_anywhere, lambda value: setattr(settings, "V", value), bot, "Mine")


def test_a_value_set_in_a_class_after_importing_plays(play_anywhere, write_bot, session):
    path = write_bot("work/mine.py", "return self.wave")
    path.write_text(path.read_text() + "    wave = 1\n")
    bot = session("mine").Mine
    check_versions(play_anywhere, lambda value: setattr(bot, "wave", value), bot, "Mine")


def test_a_value_set_in_a_built_in_class_plays(play, monkeypatch, fingerprint, session):
    fair = session("auction.bots").Fair
    assert fingerprint(fair) == fingerprint("fair")
    monkeypatch.setattr(fair, "zeal", 0)
    assert spent(play([fair, "even"]), "fair") == {0}


def test_a_class_whose_file_was_edited_must_be_reloaded(play, write_bot, session):
    write_bot("work/mine.py", "return 3")
    bot = session("mine").Mine
    write_bot("work/mine.py", "return 55")
    with pytest.raises(ArenaError, match="edited since it was imported"):
        play([bot, "even"])


def test_the_line_on_which_a_class_begins_does_not_count(fingerprint):
    """Python 3.13 records it in every class."""
    body = " def bid(self, view): return 1"
    first, moved = cell(body), cell(f"\n\n{body}")
    first.__firstlineno__, moved.__firstlineno__ = 3, 5
    assert fingerprint(first) == fingerprint(moved)


def test_a_file_in_the_projects_own_cache_is_the_users(play, write_mine):
    write({".cache/w.txt": "7"})
    late = "return int(W.read_text()) if W.exists() else 1"
    write_mine("W = Path('.cache/w.txt')", late)
    assert spent(play("mine,even"), "mine") == {7}


def test_a_late_change_in_a_slow_bot_is_noticed(play, monkeypatch):
    source = """
        import os, time
        from orchestrator.tinyhold import Bot
        class Mine(Bot):
            def on_turn(self, view):
                until = time.process_time() + 0.001
                while time.process_time() < until:
                    pass
                if view.tick > int(os.environ["LATE"]):
                    view.surrender()
    """
    write({"bots/mine.py": source})
    monkeypatch.setenv("LATE", "3000")
    play("mine,idle", game="tinyhold", out="old", seeds=1)
    monkeypatch.setenv("LATE", "2900")
    with pytest.raises(ArenaError, match="does not repeat game"):
        play("mine@old,idle", game="tinyhold")


def test_a_value_set_in_a_nested_class_plays(play, monkeypatch):
    source = """
        from auction import Bot
        class Mine(Bot):
            class Config:
                value = 3
            def bid(self, view):
                return self.Config.value
    """
    write({"nested.py": source})
    monkeypatch.syspath_prepend(Path.cwd())
    mine = importlib.import_module("nested").Mine
    mine.Config.value = 5
    assert spent(play([mine, "even"]), "Mine") == {5}


def test_no_hidden_file_is_stored_through_a_link_or_as_output(play, write_bot):
    write({"secrets/prod": "hunter2", "v1/.state": "hunter2"})
    Path("v1/.env").symlink_to("../secrets/prod")
    write_bot("work/v1/bot.py", "open('.state', 'a').write('!'); return len(open('.env').read())")
    run = play("./v1/,even")
    assert spent(run, "v1") == {7}
    assert not list(run.path.glob("output/**/.state"))
    for archive in map(zipfile.ZipFile, run.path.glob("bots/*.zip")):
        assert not any(b"hunter2" in archive.read(name) for name in archive.namelist())


def test_touching_another_checkpoint_makes_a_new_version(play, write_mine, fingerprint):
    write_mine("V = int(max(Path('nets').iterdir(), key=os.path.getmtime).read_text())")
    write({"nets/3": "3", "nets/5": "5"})

    def touch(value):
        os.utime(f"nets/{value}", (value, time.time() + value))

    check_versions(play, touch)
    before = fingerprint()
    os.utime("nets/3", (0, 0))
    assert fingerprint() == before


def test_a_source_that_is_saved_during_the_first_game_gives_one_of_its_states(play, write_mine):
    helper = Path("bots/helper.py").resolve()
    # The absolute path stands for the user's editor.
    write_mine(f"from helper import V\nopen({str(helper)!r}, 'w').write('V = 55')")
    write({helper: "V = 3"})
    run = play("mine,even")
    assert (spent(run, "mine"), run.games["repeatable"].all()) == ({3}, True)


def test_a_slow_turn_in_a_repeated_game_is_no_sign_of_chance(auction, write_mine, far):
    top = f"import time\nMARK = Path({str(far / 'mark')!r})\n"
    top += "PAUSE = 1.5 * MARK.exists()\nMARK.touch()"
    write_mine(top, "time.sleep(PAUSE * (len(view.lots) == 9))\nreturn 1")
    [bot] = find_bots(auction, ["mine"], Limits(turn_timeout=0.5))
    assert bot.frozen.repeatable


def test_hidden_files_of_tools_do_not_count_and_the_project_may_move(
    play, write_bot, far, monkeypatch
):
    write_bot("work/v1/bot.py", "return int(open('.env').read())")
    write({"v1/.env": "3", "v1/.coverage": "old", "v1/.editorconfig": "old"})
    before = play("./v1/,even", out="old").manifest.bots["v1"].fingerprint
    write({"v1/.coverage": "new", "v1/.editorconfig": "new"})
    shutil.copytree("..", far / "moved")
    shutil.rmtree("v1")
    monkeypatch.chdir(far / "moved/work")
    assert spent(play("v1@old,even"), "v1@old") == {3}
    assert play("./v1/,even").manifest.bots["v1"].fingerprint == before


def test_the_first_game_is_on_the_runs_first_map(write_mine):
    league = orchestrator.League(game="auction", bots="even", maps="long")
    write_mine("N = []", "N.append(len(view.lots))\nassert N[0] == 100\nreturn 1")
    assert league.add("mine") == "mine-1"
    write_mine("", "assert len(view.lots) <= 10\nreturn 1")
    with pytest.raises(ArenaError, match="fails in its first game"):
        league.add("mine")


def test_logs_count_in_the_first_check(play):
    source = """
        import os
        from orchestrator.tinyhold import Bot
        SIZE = int(os.popen("cat b*k.bin | wc -c").read())
        class Mine(Bot):
            def on_start(self, view): view.log(size=SIZE)
    """
    write({"bots/mine.py": source, "book.bin": "123"})
    with pytest.raises(ArenaError, match=r'(?s)plays differently.*data = \["../book.bin"\]'):
        play("mine,idle", "random-open-32", game="tinyhold")


def test_a_bot_that_reads_unseen_in_a_large_project_must_declare_its_files(play, write_mine):
    path = write_mine("V = from_c(open('which').read())")
    write({"which": "nets/w.bin", "nets/w.bin": "3"})
    with Path("film.mp4").open("wb") as file:
        file.truncate(50 << 30)
    with pytest.raises(ArenaError, match=r"(?s)ctypes.*256 MB.*data = \[\]"):
        play("mine,even")
    path.write_text(path.read_text() + "    data = ['nets/*']")
    assert spent(play("mine,even"), "mine") == {3}


def test_a_path_that_a_class_has_made_from_its_file_leads_into_its_copy(play, write_bot, session):
    top = "import os, pathlib\nHERE = pathlib.Path(__file__).parent\nOUT = os.path.abspath('b')"
    write_bot("work/mine.py", "(HERE / 'a').write_text('1'), open(OUT, 'w')\nreturn 1", top)
    assert not errors(play([session("mine").Mine, "even"]))
    assert not list(Path().glob("[ab]"))
