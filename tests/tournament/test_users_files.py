"""No bot plays among the user's files, so they and other programs' writes to them stay."""

import os
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from orchestrator.system import scratch
from tests.tournament.support import (
    ORCHESTRATE,
    Driver,
    errors,
    orchestrate,
    spent,
    state_of,
    wait_until,
    write,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("in_git")]

TOP = "import ctypes, logging.handlers, os, shutil, sqlite3, tempfile, time\nV = 0\n"
SAVE = """
with tempfile.NamedTemporaryFile("w", dir=".", delete=False) as file:
    file.write("9")
os.replace(file.name, "memory.json")
"""
LENGTH = "V = len(open('count.txt').read())"
# Each gives 4 if it starts from the user's files, as under plain `python`.
DEEDS = {
    "Python adds": f"open('count.txt', 'a').write('4'); {LENGTH}",
    "Python renames": "os.rename('count.txt', 'n'); V = len(open('n').read()) + 1",
    "it renames a folder": "os.rename('replays', 'r'); V = len(open('r/old/a').read())",
    "it empties a folder": "shutil.rmtree('replays'); os.mkdir('replays'); "
    "V = 4 + len(os.listdir('replays'))",
    "it links": "os.symlink('count.txt', 'n'); V = len(open('n').read()) + 1",
    "a child adds": f"os.system('echo >> count.txt'); {LENGTH}",
    "a child clears": "os.system('rm -rf replays; chmod 0 count.txt'); V = 4",
    "a child creates": "V = 9 if os.path.exists('new/a') else 4; os.system('mkdir new; :> new/a')",
    "C overwrites": f"{LENGTH} + 1; ctypes.CDLL(None).truncate(b'count.txt', 9)",
    "C removes": "V = 3 + os.path.exists('count.txt'); ctypes.CDLL(None).unlink(b'count.txt')",
    "SQLite attaches": "sqlite3.connect('').executescript("
    "'attach \"book.db\" as b; create table b.u (x)'); V = 4",
}


@pytest.mark.parametrize("when", ["import", "game"])
@pytest.mark.parametrize("deed", DEEDS)
def test_whatever_it_does_by_relative_paths_happens_in_a_copy(play, write_bot, deed, when):
    write({"count.txt": "123", "replays/old/a": "1234", "book.db": ""})
    if when == "import":
        write_bot("mine", "return V", TOP + DEEDS[deed])
    else:
        write_bot("mine", f"global V\nif not V: {DEEDS[deed]}\nreturn V", TOP)
    before = state_of(".")
    run = play("mine,even", seeds=1)
    assert (spent(run, "mine"), state_of(".")) == ({4}, before)
    assert run.games["repeatable"].all()


def test_a_link_that_it_replaces_stays_a_link(play, write_bot):
    write({"first.json": "3"})
    Path("memory.json").symlink_to("first.json")
    write_bot("mine", "return V", TOP + "V = int(open('memory.json').read())" + SAVE)
    before = state_of(".")
    assert (spent(play("mine,even"), "mine"), state_of(".")) == ({3}, before)


def test_a_project_that_is_its_own_environment_is_not_linked(play, write_bot):
    write({"pyvenv.cfg": "", "memory.json": "3"})
    write_bot("mine", top=TOP + SAVE)
    before = state_of(".")
    assert (errors(play("mine,even")), state_of(".")) == ({}, before)


@pytest.mark.parametrize("max_bytes", [100, 10**6])
def test_a_rotating_log_is_no_part_of_the_version(write_bot, fingerprint, max_bytes):
    handler = f"logging.handlers.RotatingFileHandler('bot.log', 'a', {max_bytes}, 1)"
    write_bot("mine", "logging.error('bid'); return 1", TOP + f"logging.root.addHandler({handler})")
    without = fingerprint()
    write({"bot.log": "line\n" * 200})
    before = state_of(".")
    assert (fingerprint(), state_of(".")) == (without, before)


def test_commands_at_once_leave_a_file_alone(write_bot):
    write({"memory.json": "3"})
    write_bot("mine", "open('memory.json', 'w').write('9'); time.sleep(0.05); return 1", TOP)
    before = state_of(".")
    with ThreadPoolExecutor() as pool:
        done = list(pool.map(lambda _: orchestrate("bots", "mine", "--game=auction"), range(3)))
    assert ([one.returncode for one in done], state_of(".")) == ([0] * 3, before)


def test_what_another_program_writes_meanwhile_stays(fingerprint, write_bot):
    write({"rows.csv": "", "book.db": ""})
    # The trainer works among the real files, while the bot uses the same names.
    trainer = "mkdir -p checkpoints; echo 1 > checkpoints/net; echo trainer >> rows.csv"
    database = (
        "sqlite3.connect({!r}, isolation_level=None).execute('create table if not exists {} (x)')\n"
    )
    top = "os.makedirs('checkpoints', exist_ok=True); print('bot', file=open('rows.csv', 'a'))\n"
    top += database.format("book.db", "bot") + f"os.system('cd {Path.cwd()}; {trainer}')"
    write_bot("mine", top=TOP + top)
    with closing(sqlite3.connect("book.db", isolation_level=None)) as book:
        book.executescript("pragma journal_mode = wal; create table trainer (x)")
        fingerprint()
        assert list(book.execute("select name from sqlite_master")) == [("trainer",)]
    assert Path("checkpoints/net").read_text() == "1\n"
    assert set(Path("rows.csv").read_text().split()) == {"trainer"}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_first_game_has_changed_nothing(write_bot, far, how):
    write({"memory.json": "3"})
    bid = f"open('memory.json', 'w').write('9'); open({str(far / 'begun')!r}, 'w'); time.sleep(60)"
    write_bot("mine", bid, TOP)
    before = state_of(".")
    with Driver("bots", "mine", "--game", "auction") as driver:
        wait_until((far / "begun").exists)
        driver.send_signal(how)
        wait_until(lambda: not driver.family("process.main"))
    assert state_of(".") == before


def test_what_it_wrote_by_absolute_paths_is_not_its_input(play, write_bot, far):
    bid = f"open(f'{far}/{{random.randrange(9)}}.csv', 'a').write('x'); return 1"
    write_bot("mine", bid, "import random")
    play("mine,even", out="run")
    assert len(play("mine,even", out="run").games) == 4


def with_temporary_disk(options, folder):
    """`orchestrate bots mine`, with a file system of its own for TMPDIR."""
    if subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to mount a file system")
    script = f'mount -t tmpfs -o {options} tmpfs "$TMPDIR" && exec "$@"'
    command = ["unshare", "-m", "sh", "-c", script, "sh", *ORCHESTRATE, "bots", "mine"]
    variables = os.environ | {"TMPDIR": str(folder)}
    return subprocess.run(
        [*command, "--game=auction"], env=variables, text=True, capture_output=True
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's namespaces")
@pytest.mark.parametrize(
    ("options", "cause"), [("size=1m", "No space left on device"), ("noexec", "mounted `noexec`")]
)
def test_a_temporary_disk_that_will_not_do_is_named_and_harms_nothing(
    write_bot, far, options, cause
):
    write({"memory.json": "3" * 2_000_000, "tool": "#!/bin/sh"})
    Path("tool").chmod(0o755)
    top = "import subprocess\nopen('memory.json', 'r+').write('9')\nsubprocess.run(['./tool'])"
    write_bot("mine", top=top)
    before = state_of(".")
    done = with_temporary_disk(options, far)
    assert (done.returncode, cause in done.stderr, state_of(".")) == (1, True, before), done.stderr


def test_a_scratch_folder_of_another_machine_is_never_cleared(tmp_path):
    """On a network file system, its lock cannot be seen from here."""
    theirs, abandoned = tmp_path / "arena-games-00000000-a", tmp_path / f"{scratch.PREFIX}a"
    theirs.mkdir()
    abandoned.mkdir()
    scratch.Scratch(tmp_path).close()
    assert (theirs.exists(), abandoned.exists()) == (True, False)


@pytest.mark.parametrize("link", ["symlink", "link"])
def test_the_arena_never_writes_through_a_link_that_a_bot_has_made(play, write_bot, far, link):
    write({"count.txt": "333", far / "best.txt": "the best", "bots/late.py": "NAME = 'count.txt'"})
    top = TOP + f"NAME, BEST = 'COUNT.TXT'.lower(), {str(far)!r} + '/best.txt'"
    write_bot("mine", f"os.remove(NAME); os.{link}(BEST, NAME); import late; return 4", top)
    run = play("mine,even", seeds=1)
    assert (spent(run, "mine"), (far / "best.txt").read_text()) == ({4}, "the best")
