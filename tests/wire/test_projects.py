"""A `command` bot changes no file of its project, and no secret beside it is stored."""

import os
import random
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import orchestrator
from orchestrator.errors import ArenaError
from tests.tournament.damage import SECRET, plant_victims
from tests.tournament.support import git, holds, line_of, state_of, write
from tests.wire.programs_of_users import play, seen, write_entry, write_program

pytestmark = pytest.mark.slow


def add(line):
    with Path("bots.toml").open("a") as file:
        file.write(f"\n{line}")


@pytest.mark.parametrize("seed", range(int(os.environ.get("ARENA_PROJECTS", 24)) // 4))
def test_a_generated_project_stays_as_it_was(tmp_path, seed):
    chance = random.Random(seed)
    cwd = Path(chance.choice([".", "mine", "bots/mine"]))
    deeds = plant_victims(cwd, chance)
    # A program cannot be watched, so what it damages is absent from its frozen copy.
    attempts = [f"try: {deed}\nexcept OSError: pass" for deed in deeds]
    then = f"for attempt in {attempts!r}: exec(attempt)"
    write_program(cwd / "bot", "read('weights')", then)
    write({cwd / "weights": "20"})
    write_entry(command="./bot {port} {key}", cwd=str(cwd))
    if seed % 2:
        git("init", "-q")
    before = state_of(tmp_path)
    with pytest.raises(ArenaError, match=r"might need .*credentials\.json") as refusal:
        play("mine")
    assert state_of(tmp_path) == before
    add(line_of(refusal))
    before = state_of(tmp_path)
    run = play("mine")
    assert (seen(run), state_of(tmp_path), holds(run.path, SECRET)) == ({20}, before, False)


def test_the_line_to_add_has_the_ignored_files_that_it_reads_and_no_others():
    write_program("bot", "read('nets/w')")
    write({"nets/w": "20", "lib/a": "", "credentials.json": SECRET, "deploy_key.pem": SECRET})
    write({".gitignore": "*.json\n*.pem\nnets"})
    git("init", "-q")
    write_entry(command="./bot {port} {key}")
    with pytest.raises(ArenaError, match=r"credentials\.json, deploy_key\.pem, nets/w") as refusal:
        play("mine")
    assert line_of(refusal) == '    files = ["bot", "lib", "nets", "plain.py"]\n'


@pytest.mark.parametrize("command", ["./bot {port} {key} ~/keys", "./bot {port} {key} ."])
def test_naming_a_folder_or_a_variable_stores_no_secret(tmp_path, monkeypatch, command):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    write({tmp_path / "home/keys/service.json": SECRET, "credentials.json": SECRET})
    write_program("bot", "20")
    write_entry(command=command, files=[])
    add(f'env.CREDENTIALS = "{tmp_path}/home/keys/service.json"')
    run = play("mine")
    assert (seen(run), holds(run.path, SECRET)) == ({20}, False)


def test_a_workspaces_links_bring_no_secret():
    git("init", "-q")
    write({"packages/dash/credentials.json": SECRET, ".gitignore": "*.json"})
    write_program("bot.mjs", "20")
    write({"credentials.json": SECRET, "node_modules/kit/index.js": ""})
    Path("node_modules/mine").symlink_to("..")
    Path("node_modules/dash").symlink_to("../packages/dash")
    write_entry(command="./bot.mjs {port} {key}", files=[])
    assert not holds(play("mine").path, SECRET)


@pytest.mark.parametrize("has_git", [False, True])
@pytest.mark.parametrize("language", ["python", "js"])
def test_a_starter_plays_in_a_crowded_home_folder(monkeypatch, node, language, has_git):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    write({"Documents/tax.pdf": SECRET})
    with Path("Documents/film.mp4").open("wb") as file:
        file.truncate(50 << 30)
    if has_git:
        git("init", "-q")
    orchestrator.new("mine", language=language)
    run = play("mine")
    assert (set(run.games["outcome"]), holds(run.path, SECRET)) == ({"tick-limit"}, False)


def test_an_editable_install_plays_from_the_copy():
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    [packages] = Path(".venv").glob("lib/*/site-packages")
    write({packages / "mine.pth": f"{Path('src').resolve()}\n{sysconfig.get_path('purelib')}"})
    memory = "os.path.dirname(__file__) + '/memory'"
    write_program("src/mine/__main__.py", f"read({memory})", f"open({memory}, 'w').close()")
    write({"src/mine/memory": "20"})
    write_entry(command=".venv/bin/python -m mine {port} {key}")
    git("init", "-q")
    before = state_of("src")
    assert (seen(play("mine")), state_of("src")) == ({20}, before)


def test_a_program_in_an_oversized_node_modules_is_used_there_and_left_alone():
    write_program("node_modules/kit/run", "read('node_modules/kit/w')")
    write({"node_modules/kit/w": "20", "bot.mjs": ""})
    with Path("node_modules/browser").open("wb") as file:
        file.truncate(1 << 30)
    before = state_of("node_modules/kit")
    for command in ("node_modules/kit/ru?", "node_modules/kit/run"):  # only the second names it
        write_entry(command=command + " {port} {key} bot.mjs", files=[], build="true")
        assert (seen(play("mine")), state_of("node_modules/kit")) == ({20}, before)
