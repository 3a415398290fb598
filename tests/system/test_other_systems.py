"""The arena without /proc and the calls that only Linux has, as on macOS; and on Windows."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import orchestrator
from orchestrator.system import activity
from orchestrator.tinyhold.game import GAME
from tests.tournament.support import ORCHESTRATE, Driver, orchestrate, wait_until, write
from tests.wire.support import KEY, PROGRAMS, plain

pytestmark = pytest.mark.slow

OPTIONS = ["--maps=random-open-48", "--seeds=1", "--max-ticks=120"]


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    write({"bots/mine.py": GAME.starter("mine", "python")["mine.py"]})


@pytest.fixture
def leave_linux(monkeypatch):
    """For the processes that are started afterwards."""

    def leave():
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("not_linux")), os.pathsep)
        check = "from orchestrator.system import activity as a, processes as p"
        check += "; assert not a.HAS_PROC and not p.Descendants()._adopts"
        subprocess.run([sys.executable, "-c", check], check=True)

    return leave


def hashes(bots, out, workers=0):
    done = orchestrate(f"--bots={bots}", *OPTIONS, f"--workers={workers}", f"--out={out}")
    assert done.returncode == 0, done.stderr
    run = orchestrator.load(out)
    assert run.players["error"].isna().all()
    return sorted(run.games["state_hash"])


@pytest.mark.parametrize("workers", [0, 2])
def test_a_tournament_gives_the_same_games(leave_linux, workers):
    expected = hashes("mine,mine,rush", "linux")
    leave_linux()
    assert hashes("mine,mine,rush", "other", workers) == expected


@pytest.mark.parametrize("style", ["asyncio", "threads"])
def test_an_outside_bots_replies_count_in_the_right_turn(leave_linux, style):
    write({"bots.toml": f"[theirs]\ncwd = 'theirs'\ncommand = '''{plain(style)}'''"})
    Path("theirs").mkdir()
    shutil.copy(PROGRAMS / "plain.py", "theirs")
    expected = hashes("theirs,idle", "linux")
    leave_linux()
    assert hashes("theirs,idle", "other") == expected


def test_a_served_bot_plays_as_in_a_tournament(leave_linux):
    expected = hashes("mine,idle", "linux")
    leave_linux()
    command = [*ORCHESTRATE, "serve", "mine", "--port=0", f"--key={KEY}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(filter(None, (re.search(r"ws://[\d.:]+", line) for line in server.stdout)))[
                0
            ]
            write({"bots.toml": f"[served]\nurl = '{url}'\nkey = '{KEY}'"})
            assert hashes("served,idle", "other") == expected
        finally:
            server.terminate()


@pytest.mark.parametrize("workers", [0, 1])
def test_nothing_outlives_a_killed_driver(leave_linux, workers):
    write(
        {
            "bots/parent.py": """
                import subprocess, time
                from orchestrator.tinyhold import Bot
                class Parent(Bot):
                    def on_turn(self, view):
                        if view.width < 96:
                            subprocess.Popen(["sleep", "987"], start_new_session=True)
                            time.sleep(1000)
            """
        }
    )
    leave_linux()
    with Driver("--bots=parent,idle", *OPTIONS, f"--workers={workers}") as driver:
        folder = Path(wait_until(lambda: driver.family("sleep 987"))[0].cwd())
        driver.send_signal(signal.SIGKILL)
    wait_until(lambda: not driver.family(), seconds=45)
    assert not folder.exists()


def test_a_listener_is_found_without_root(leave_linux):
    leave_linux()
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        program = f"from orchestrator.system.activity import *; print(listener_on({port}))"
        assert int(subprocess.check_output([sys.executable, "-c", program])) == os.getpid()


def test_cpu_time_alone_tells_work_from_sleep(monkeypatch):
    """As on macOS, where a process's status says nothing."""
    monkeypatch.setattr(activity, "HAS_PROC", False)
    monkeypatch.setattr(activity, "HAS_STATUS", False)
    program = "print(flush=True); input()\nwhile True: pass"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as bot:
        try:
            bot.stdout.readline()
            wait_until(activity.Activity(root=bot.pid).is_asleep)
            bot.stdin.write(b"\n")
            bot.stdin.flush()
            wait_until(lambda: not activity.Activity(root=bot.pid).is_asleep())
        finally:
            bot.kill()


def test_windows_is_sent_to_wsl_without_a_traceback():
    program = "import sys; sys.platform = 'win32'; from orchestrator.cli import main"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, "WSL" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
