"""The first game is played among the user's own files, and must leave them as they were."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from orchestrator.errors import ArenaError
from tests.tournament.support import Driver, errors, spent, wait_until, write

pytestmark = pytest.mark.slow

TOP = "import logging.handlers, os, tempfile, time\nfrom pathlib import Path\n"
SAVE = """
with tempfile.NamedTemporaryFile("w", dir={}, delete=False) as file:
    file.write("9")
os.replace(file.name, "memory.json")
"""


@pytest.mark.parametrize("folder", ["'.'", None])
def test_a_temporary_file_is_all_that_is_undone(play, write_bot, folder, far, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(far))
    write({"notes.txt": "old", far / "notes.txt": "old"})
    # The shell stands for the user, who works on while the game is played.
    edit = f"os.system('echo new | tee {Path.cwd()}/no*.txt {far}/no*.txt > /dev/null')"
    write_bot("mine", top=TOP + SAVE.format(folder) + edit)
    assert not errors(play("mine,even"))
    assert Path("notes.txt").read_text() == (far / "notes.txt").read_text() == "new\n"
    assert not Path("memory.json").exists()


def test_a_link_that_it_replaces_is_a_link_again(play, write_bot):
    write({"first.json": "3"})
    Path("memory.json").symlink_to("first.json")
    write_bot("mine", "return V", TOP + "V = int(open('memory.json').read())" + SAVE.format("'.'"))
    assert spent(play("mine,even"), "mine") == {3}
    assert (Path("memory.json").readlink().name, Path("first.json").read_text()) == (
        "first.json",
        "3",
    )


@pytest.mark.parametrize("max_bytes", [100, 10**6])
def test_a_rotating_log_keeps_its_lines_and_is_no_part_of_the_version(
    write_bot, fingerprint, max_bytes
):
    write({"bot.log": "line\n" * 200})
    handler = f"logging.handlers.RotatingFileHandler('bot.log', 'a', {max_bytes}, 1)"
    write_bot("mine", "logging.error('bid'); return 1", TOP + f"logging.root.addHandler({handler})")
    assert fingerprint() == fingerprint() == fingerprint()
    assert Path("bot.log").read_text().startswith("line\n" * 200)


def files_here():
    paths = (path for path in Path().rglob("*") if path.parts[0] not in ("results", "run"))
    return {str(path): path.is_file() and path.read_text() for path in paths}


# Each gives 4 if it starts from the user's files, and more if it starts from a game's leftovers.
UNSEEN_WRITES = {
    "a child adds": "os.system('echo >> count.txt'); V = len(open('count.txt').read())",
    "C overwrites": "V = len(open('count.txt').read()) + 1; C.truncate(b'count.txt', 9)",
    "C removes": "V = 4 if os.path.exists('count.txt') else 9; C.unlink(b'count.txt')",
    "a child creates": "V = 9 if os.path.exists('new/a') else 4; os.system('mkdir new; :> new/a')",
}


@pytest.mark.parametrize("when", ["import", "game"])
@pytest.mark.parametrize("deed", UNSEEN_WRITES)
def test_what_c_or_a_child_writes_is_undone(play, write_bot, fingerprint, capsys, deed, when):
    write({"count.txt": "123"})
    top, code = TOP + "import ctypes\nC = ctypes.CDLL(None)\nV = 0\n", UNSEEN_WRITES[deed]
    if when == "import":
        write_bot("mine", "return V", top + code)
    else:
        write_bot("mine", f"global V\nif not V: {code}\nreturn V", top)
    before = files_here()
    run = play("mine,even", out="run")
    assert (spent(run, "mine"), files_here()) == ({4}, before)
    assert run.games["repeatable"].all()
    assert fingerprint() in set(run.games["fingerprint_a"])


def test_a_file_that_somebody_else_changes_meanwhile_keeps_the_change(play, write_bot):
    write({"weights.txt": "3"})
    trainer = f"os.system('cd {Path.cwd()}; echo 5 > weights.txt; echo 1 > epoch.txt')"
    write_bot("mine", "return V", f"{TOP}{trainer}\nV = int(open('weights.txt').read())")
    assert spent(play("mine,even"), "mine") == {5}
    assert Path("weights.txt").read_text() + Path("epoch.txt").read_text() == "5\n1\n"


def test_an_unseen_write_that_cannot_be_undone_is_refused_with_the_line_to_add(play, write_bot):
    write({"deep/count": "123"})
    name = "N = bytes([*b'd', *b'eep', 47, *b'count']).decode()\n"
    bid = "if len(view.lots) == 10: os.system('echo >> ' + N)\nreturn len(open(N).read())"
    write_bot("mine", bid, TOP + name)
    with pytest.raises(ArenaError, match=r'(?s)could not be undone.*data = \["../deep/count"\]'):
        play("mine,even")
    write({"deep/count": "123"})
    write_bot("mine", bid, f"{TOP}{name}data = ['../deep/count']")
    assert spent(play("mine,even"), "mine") == {4}
    assert Path("deep/count").read_text() == "123"


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_database_keeps_what_somebody_else_adds_meanwhile(fingerprint, write_bot, journal):
    add = "import os, sqlite3; D = sqlite3.connect({!r}, isolation_level=None); D.execute({!r})\n"
    # The trainer does not close the database, so its log of changes stays.
    write({"trainer.py": add.format("book.db", "insert into t values ('trainer')") + "os._exit(0)"})
    trainer = f"os.system('[ $PWD = {Path.cwd()} ] && {sys.executable} trai*.py')"
    write_bot("mine", top=f"{TOP}{add.format('book.db', 'insert into t values (0)')}{trainer}")
    with closing(sqlite3.connect("book.db", isolation_level=None)) as database:
        database.executescript(f"pragma journal_mode = {journal}; create table t (who)")
    fingerprint()
    with closing(sqlite3.connect("book.db")) as database:
        assert set(database.execute("select * from t")) == {("trainer",)}


def test_a_file_that_it_removes_on_import_and_makes_again_is_not_taken_for_new(play, write_bot):
    write({"bots/kit/state.txt": "the user's", "bots/kit/tools.py": ""})
    top = "import kit.tools\nSTATE = Path(kit.tools.__file__).with_name('state' + '.txt')"
    write_bot("mine", "STATE.write_text('9')\nreturn 1", f"{TOP}{top}\nSTATE.unlink(True)")
    before = files_here()
    assert (errors(play("mine,even", out="run")), files_here()) == ({}, before)


def test_the_bots_backup_of_a_file_that_cannot_be_restored_stays(play, write_bot):
    write({"count": "123"})
    name = "N = bytes([*b'c', *b'ount']).decode()\n"
    deed = "os.system(f'mv {N} {N}.old; echo 9 > {N}')"
    write_bot("mine", f"if len(view.lots) == 10: {deed}\nreturn len(open(N).read())", TOP + name)
    with pytest.raises(ArenaError, match="could not be undone"):
        play("mine,even")
    assert Path("count.old").read_text() == "123"


def test_so_does_its_backup_of_a_file_that_is_no_part_of_the_version(fingerprint, write_bot):
    write({"notes": "123"})
    deed = "os.system('cat notes > notes.old; echo 9 > notes')"
    write_bot("mine", f"if len(view.lots) == 10: {deed}\nreturn 1", TOP)
    fingerprint()
    assert Path("notes.old").read_text() == "123"


def test_its_changes_are_undone_after_a_kill(write_bot):
    write({"memory.json": "3"})
    write_bot("mine", "Path('memory.json').write_text('9'); time.sleep(60)", TOP)
    with Driver("bots", "mine", "--game", "auction") as driver:
        wait_until(lambda: Path("memory.json").read_text() == "9")
        driver.kill()
        wait_until(lambda: Path("memory.json").read_text() == "3")


def test_what_it_wrote_by_absolute_paths_is_not_its_input(play, write_bot, far):
    bid = f"open(f'{far}/{{random.randrange(9)}}.csv', 'a').write('x'); return 1"
    write_bot("mine", bid, "import random")
    play("mine,even", out="run")
    assert len(play("mine,even", out="run").games) == 4
