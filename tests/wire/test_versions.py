"""A `command` bot's versions, and the files that it writes."""

import os
import shutil
import sys
from functools import partial
from pathlib import Path

import pytest

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.tournament.bots.versions import first_game
from tests.tournament.support import git, write
from tests.wire import programs_of_users
from tests.wire.programs_of_users import seen, write_entry, write_program

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _in_git(tmp_path):
    git("init", "-q", tmp_path)


@pytest.fixture(params=[0, 2], ids=["in-process", "on-ray"])
def play(request):
    return partial(programs_of_users.play, workers=request.param)


def check_versions(play, set_value):
    set_value(20)
    assert seen(play("mine", out="old")) == {20}
    set_value(40)
    assert seen(play("mine@old")) == {20}
    assert seen(play("mine", out="old")) == {20, 40}


def test_a_program_with_no_cwd_brings_the_file_beside_it(play):
    write_program("bot", "read('weights.txt')")
    write_entry(command="./bot {port} {key}")
    check_versions(play, lambda value: write({"weights.txt": str(value)}))


@pytest.mark.parametrize("is_on_path", [True, False])
def test_a_program_elsewhere_is_frozen(play, tmp_path, monkeypatch, is_on_path):
    monkeypatch.setenv("PATH", str(tmp_path / "tools"), prepend=os.pathsep)
    write_entry(command=f"{'' if is_on_path else f'{tmp_path}/tools/'}mybot {{port}} {{key}}")
    check_versions(play, lambda value: write_program(tmp_path / "tools/mybot", value))


def test_a_folder_that_the_command_names_is_frozen(play, tmp_path):
    write_program("bot", "read(sys.argv[-1].split(':')[1] + '/w')")
    write_entry(command=f"{sys.executable} bot {{port}} {{key}} -cp none:{tmp_path}/out")
    check_versions(play, lambda value: write({tmp_path / "out/w": str(value)}))


def test_a_linked_package_is_frozen(play, tmp_path):
    write_program("bot", "read('node_modules/kit/w')")
    Path("node_modules").mkdir()
    Path("node_modules/kit").symlink_to(tmp_path / "kit")
    write_entry(command="./bot {port} {key}")
    check_versions(play, lambda value: write({tmp_path / "kit/w": str(value)}))


def test_an_interpreter_at_an_absolute_path_finds_the_bot_with_no_cwd(play):
    write_program("Bot.py", "20")
    write_entry(command=f"{sys.executable} -m Bot {{port}} {{key}}")
    assert seen(play("mine")) == {20}


def test_a_folder_with_an_entry_of_its_own_plays_without_its_original(play):
    write_program("v1/bot", "20")
    write_entry("v1/bots.toml", command="./bot {port} {key}")
    assert seen(play("./v1/", out="old")) == {20}
    shutil.rmtree("v1")
    assert seen(play("v1@old")) == {20}


def test_a_file_outside_its_folder_is_refused_until_it_is_declared(play):
    write_program("mine/bot", "read('../w')")
    write({"w": "20"})
    write_entry(command="./bot {port} {key}", cwd="mine")
    with pytest.raises(ArenaError, match=r'plays differently(.|\n)*files = \["\.", "\.\./'):
        play("mine")
    write_entry(command="./bot {port} {key}", cwd="mine", files=[".", "../w"])
    check_versions(play, lambda value: write({"w": str(value)}))


def test_a_change_outside_its_files_makes_a_new_version(play, tmp_path):
    write_program("bot", f"read({str(tmp_path / 'w')!r})")
    write_entry(command="./bot {port} {key}")
    write({tmp_path / "w": "20"})
    play("mine", out="old")
    write({tmp_path / "w": "40"})
    with pytest.raises(ArenaError, match="cannot be played as it was"):
        play("mine@old")
    assert seen(play("mine", out="old")) == {20, 40}


def test_what_it_writes_is_kept_and_reaches_no_later_game(play):
    then = "print(last + 4, file=open('memory', 'w')); print('game', file=open('bot.log', 'a'))"
    write_program("bot", "read('memory')", then)
    write_entry(command="./bot {port} {key}")
    write({"memory": "20"})
    run = play("mine")
    assert (seen(run), Path("memory").read_text(), Path("bot.log").exists()) == ({20}, "20", False)
    assert run.games["repeatable"].all()
    for game_id in run.games["game_id"]:
        kept = {
            path.name: path.read_text() for path in (run.path / "output/mine" / game_id).iterdir()
        }
        assert kept == {"memory": "24\n", "bot.log": "game\n"}


def test_a_file_outside_its_folder_that_matters_late_is_asked_for(monkeypatch):
    monkeypatch.setattr(first_game, "OUTSIDE_SECONDS", 0.0)
    write_program("mine/bot", "100 * read('../models/w.json')")
    write({"models/w.json": "2"})
    write_entry(command="./bot {port} {key}", cwd="mine")
    with pytest.raises(ArenaError, match="plays differently from its frozen copy"):
        orchestrator.run("mine,idle", "random-open-32", 1, workers=0)
