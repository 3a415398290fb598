import os
import random
import resource
import shlex
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

import orchestrator
from tests.tournament.support import Driver, errors, orchestrate, rows, stored, wait_until

pytestmark = pytest.mark.slow

COMMAND = ["--game=auction", "--bots=slow,even,random", "--seeds=40", "--workers=2"]


@pytest.fixture
def expected(play, write_bot):
    """The rows of COMMAND, which takes several seconds while the file `slowly` exists."""
    flag = Path("slowly").resolve()
    write_bot(
        "slow", f"time.sleep(0.02 * os.path.exists({str(flag)!r}))\nreturn 50", "import os, time"
    )
    whole = rows(play("slow,even,random", seeds=40, out="whole"))
    flag.touch()
    return whole


def finish(command):
    Path("slowly").unlink()
    assert orchestrate(*command).returncode == 0


def test_kills_at_random_moments_lose_nothing_and_count_nothing_twice(expected):
    """ARENA_KILLS=100 makes this the long version."""
    moments, number = random.Random(1), 0
    for _ in range(int(os.environ.get("ARENA_KILLS", 3))):
        before = stored(out := f"run{number}")
        with Driver(*COMMAND, "--out", out) as driver, suppress(subprocess.TimeoutExpired):
            if moments.random() < 0.5:  # otherwise the kill may come while Ray starts
                wait_until(lambda: stored(out) > before or driver.poll() is not None)  # noqa: B023
            driver.wait(timeout=moments.uniform(0, 3))
        wait_until(lambda: not driver.family(), seconds=45)
        assert stored(out) >= before
        if stored(out) == 240:
            assert rows(orchestrator.load(out)) == expected
            number += 1
    finish([*COMMAND, "--out", out])
    assert rows(orchestrator.load(out)) == expected


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_prints_the_standings_and_how_to_finish(expected, interrupt):
    with Driver(*COMMAND) as driver:
        path = wait_until(lambda: next(Path().glob("results/*"), None))
        wait_until(lambda: stored(path))
        driver.send_signal(interrupt)
        output, _ = driver.communicate(timeout=60)
    assert driver.returncode == 130, output
    assert "Elo" in output
    assert "Traceback" not in output
    finish(shlex.split(output.splitlines()[-1])[1:])
    assert rows(orchestrator.load(path)) == expected


@pytest.mark.parametrize("victim", ["ray::play_games", "process.main"])
def test_a_lost_worker_is_no_bots_fault(expected, victim):
    with Driver(*COMMAND, "--out=run") as driver:
        wait_until(lambda: stored("run"))
        wait_until(lambda: driver.family(victim))[-(victim == "process.main")].kill()
        Path("slowly").unlink()
        output, _ = driver.communicate(timeout=90)
        assert driver.returncode == 0, output
    run = orchestrator.load("run")
    assert not errors(run)
    assert rows(run) == expected


@pytest.fixture
def temporary(monkeypatch):
    """Short, as Ray needs, and used by nothing else."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        monkeypatch.setenv("TMPDIR", folder)
        yield Path(folder)


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize(("workers", "lots"), [(0, 100), (1, 100), (1, 10)])
def test_nothing_outlives_the_driver(write_bot, temporary, interrupt, workers, lots):
    """With 10 lots the bot hangs in its first game already."""
    bid = f"""
        if len(view.lots) == {lots}:
            subprocess.Popen(['sleep', '987'], start_new_session=True)
            sum(itertools.repeat(0))
        return 1
    """
    write_bot("parent", bid, "import itertools, subprocess")
    options = ["--game=auction", "--bots=parent,even", "--maps=long", f"--workers={workers}"]
    with Driver(*options) as driver:
        wait_until(lambda: driver.family("sleep 987"))
        assert any(temporary.glob("arena-*"))
        driver.send_signal(interrupt)
        driver.wait(timeout=30)
    wait_until(lambda: not driver.family(), seconds=45)
    assert not any(temporary.glob("arena-*"))


def test_the_next_run_clears_the_folders_of_one_whose_every_process_was_killed(
    write_bot, temporary
):
    write_bot("slow", "time.sleep(1000 * (len(view.lots) > 10))\nreturn 1", "import time")
    with Driver("--game=auction", "--bots=slow,even", "--maps=long", "--workers=0") as driver:
        wait_until(lambda: Path("results").exists() and len(driver.family("process.main")) == 3)
        assert orchestrate("--game=auction", "--bots=fair,even", "--workers=0").returncode == 0
        family = driver.family()
        for process in family:
            process.suspend()
        for process in family:
            process.kill()
    wait_until(lambda: not driver.family())
    assert any(temporary.glob("arena-*"))
    assert orchestrate("--game=auction", "--bots=fair,even", "--workers=0").returncode == 0
    assert not any(temporary.glob("arena-*"))


def test_a_disk_that_takes_no_more_leaves_a_run_that_resumes(play):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    play("even,random", out="run")
    command = ["--game=auction", "--bots=even,random", "--seeds=900", "--workers=0", "--out=run"]
    done = orchestrate(*command, preexec_fn=limit_file_size)
    assert done.returncode == 1
    assert "Cannot write to run" in done.stderr
    assert "Traceback" not in done.stderr
    assert stored("run") >= 4
    assert rows(play("even,random", seeds=900, out="run")) == rows(play("even,random", seeds=900))
