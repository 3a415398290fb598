import os
import subprocess
import sys
import textwrap
import time
import uuid
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.store.parts import TABLES

ORCHESTRATE = [sys.executable, "-m", "orchestrator"]


def orchestrate(*arguments, **options):
    return subprocess.run(
        [*ORCHESTRATE, *arguments], capture_output=True, text=True, timeout=180, **options
    )


def rows(run):
    """Every table in a fixed order, without timings."""
    tables = {}
    for name in TABLES:
        frame = run.table(name).drop(columns=["cpu_seconds", "think_seconds"], errors="ignore")
        tables[name] = frame.sort_values("game_id", kind="stable").to_csv(index=False)
    return tables


def errors(run):
    return run.players.dropna(subset="error").groupby("bot")["error"].apply(list).to_dict()


def spent(run, label, on=None):
    """What the bot has paid after its first bid, in each of its games, or those on one map."""
    first = run.timeline.query("tick == 1").merge(run.players[["game_id", "slot", "bot"]])
    if on:
        first = first[first["game_id"].isin(run.games.query("map == @on")["game_id"])]
    return set(1000 - first[first["bot"] == label]["purse"])


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(textwrap.dedent(text))


def git(*words):
    settings = ["user.name=a", "user.email=a@example.org", "protocol.file.allow=always"]
    options = [word for setting in settings for word in ("-c", setting)]
    return subprocess.check_output(["git", *options, *words], text=True).strip()


def commit():
    git("init", "-q")
    git("add", "-A")
    git("commit", "-qm", "Change it")


def state_of(folder, runs=("results", "run", "old")):
    """The bytes, mode and times of each file and link under a folder, and each folder's mode."""
    state = {}
    for path in Path(folder).rglob("*"):
        if not set(runs) & set(path.relative_to(folder).parts):
            status = path.lstat()
            content = path.is_file() and path.read_bytes()
            times = () if path.is_dir() else (status.st_mtime_ns, status.st_ctime_ns)
            state[path] = (content, status.st_mode, *times)
    return state


def holds(run, secret):
    """Whether the text is in any file of a run or an export, or in any of its archives."""
    for path in filter(Path.is_file, Path(run).rglob("*")):
        archive = zipfile.ZipFile(path) if path.suffix == ".zip" else None
        contents = map(archive.read, archive.namelist()) if archive else [path.read_bytes()]
        if any(secret.encode() in content for content in contents):
            return True
    return False


def line_of(refusal):
    """The line that a refusal says to add."""
    return str(refusal.value).splitlines()[-1] + "\n"


def stored(path):
    try:
        return len(orchestrator.load(path).games)
    except ArenaError as error:
        if "is not a run" not in str(error):
            raise
        return 0


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Driver(subprocess.Popen):
    """`orchestrate` in the background, with a mark that all its descendants inherit."""

    def __init__(self, *arguments):
        self.mark = uuid.uuid4().hex
        super().__init__(
            [*ORCHESTRATE, *arguments],
            # Otherwise Ray's process titles overwrite the environment.
            env=os.environ | {"ARENA_TEST_MARK": self.mark, "SPT_NOENV": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def __exit__(self, *details):
        self.kill()
        super().__exit__(*details)

    def family(self, word=""):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                mine = process.environ().get("ARENA_TEST_MARK") == self.mark
                if mine and word in " ".join(process.cmdline()):
                    found.append(process)
        return found
