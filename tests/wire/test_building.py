"""`build` in bots.toml. The bot is a C program, which hands its number to a script that plays."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.tinyhold.game import GAME
from orchestrator.tournament.bots.registry import find_bots
from tests.tournament.damage import SECRET
from tests.tournament.support import commit, holds, line_of, state_of, write
from tests.wire.programs_of_users import play, seen, write_entry, write_program

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("make"), reason="needs make"),
]

MAIN = """
#include <unistd.h>
extern const char *value;
int main(int count, char **words) { return execl("play", "play", words[1], value, (char *)0); }
"""
MAKEFILE = """
bot: $(patsubst %.c,%.o,$(wildcard *.c))
\tcc -o $@ $^
%.o: %.c
\t@echo $< >> {log}
\tcc -c $<
"""


def set_value(value):
    write({"mine/value.c": f'const char *value = "{value}";'})


@pytest.fixture(autouse=True)
def compiled(tmp_path):
    """Gives the files that have been compiled since it was last called."""
    log = tmp_path / "compiled.log"
    write({"mine/main.c": MAIN, ".gitignore": "bot\n*.o\nresults", log: ""})
    Path("mine/Makefile").write_text(MAKEFILE.format(log=log))
    write_program("mine/play", "int(sys.argv[2])")
    write_entry(command="./bot {port} {key}", cwd="mine", build="make")
    set_value(20)
    commit()

    def compiled():
        names = sorted(log.read_text().split())
        log.write_text("")
        return names

    return compiled


def fingerprint(name="mine"):
    return find_bots(GAME, [name])[0].fingerprint


def test_each_version_is_built_once_and_incrementally(compiled):
    before = state_of(".")
    assert seen(play("mine", out="old")) == {20}
    assert (compiled(), state_of(".")) == (["main.c", "value.c"], before)
    first = fingerprint()
    set_value(40)
    os.utime("mine/value.c", (0, 0))
    assert seen(play("mine", workers=2)) == {40}
    assert compiled() == ["value.c"]
    assert fingerprint("mine@HEAD") == first != fingerprint()
    assert seen(play("mine@old")) == {20}
    assert compiled() == []


def test_what_the_user_has_built_by_hand_is_never_played():
    subprocess.run(["make", "-s"], cwd="mine", check=True)
    set_value(40)
    os.utime("mine/value.c", (0, 0))
    assert seen(play("mine")) == {40}


def test_a_removed_source_is_removed_from_the_build(compiled):
    fingerprint()
    Path("mine/value.c").rename("mine/other.c")
    assert seen(play("mine")) == {20}


def test_the_compilers_errors_are_shown_as_it_gave_them():
    write({"mine/value.c": "int broken = ;"})
    with pytest.raises(ArenaError, match=r"(?s)`make`, ended with status 2.*value.c:1:14: error"):
        play("mine")


def test_a_program_that_may_be_stale_needs_a_build_line():
    subprocess.run(["make", "-s"], cwd="mine", check=True)
    entry = {"command": "./bot {port} {key}", "cwd": "mine", "files": ["play"]}
    write_entry(**entry)
    with pytest.raises(ArenaError, match="mine/bot is a compiled program") as refusal:
        play("mine")
    assert line_of(refusal) == '    build = "make"\n'
    write_entry(**entry, build="")
    assert seen(play("mine")) == {20}


def test_a_command_that_builds_is_advised_to_use_build(capsys):
    write_entry(command="make -s && exec ./bot {port} {key}", cwd="mine")
    fingerprint()
    advice = '    build = "make -s"\n    command = "exec ./bot {port} {key}"'
    assert advice in capsys.readouterr().err


def test_it_serves_compare_tune_and_the_league(compiled):
    with Path("bots.toml").open("a") as file:
        file.write('\nenv.UNUSED = "{size}"\nparameters.size = { default = 1, low = 0, high = 9 }')
    commit()
    set_value(40)
    small = {"maps": "random-open-32", "max_ticks": 100}
    assert (
        orchestrator.compare("mine", "mine@HEAD", workers=0, **small).summary()["verdict"]
        == "better"
    )
    tuning = orchestrator.tune("mine", against="idle", games=64, workers=0, **small)
    assert tuning.summary()["search_games"] > 0
    league = orchestrator.League(bots="idle", **small)
    league.add("mine")
    assert seen(orchestrator.load(league.run(workers=0, games=2).path)) == {40}
    assert compiled() == ["main.c", "value.c", "value.c"]


def test_a_revision_never_plays_a_script_that_was_built_by_hand_from_todays_source():
    write({"js/value": "20", "js/out/.gitkeep": "", ".gitignore": "made"})
    Path("js/Makefile").write_text("out/made: value\n\tcp value out/made\n")
    write_program("js/play", "read('out/made')")
    write_entry(command="./play {port} {key}", cwd="js", build="make", files=["."])
    commit()
    before = fingerprint("mine@HEAD")
    write({"js/value": "40"})
    subprocess.run(["make", "-s"], cwd="js", check=True)
    assert (fingerprint("mine@HEAD"), seen(play("mine@HEAD"))) == (before, {20})


def test_a_program_that_a_script_starts_needs_a_build_line_too():
    subprocess.run(["make", "-s"], cwd="mine", check=True)
    write({"mine/run.sh": 'exec ./bot "$@"'})
    write_entry(command="sh run.sh {port} {key}", cwd="mine", files=["."])
    with pytest.raises(ArenaError, match="mine/bot is a compiled program"):
        play("mine")


def test_a_hidden_file_that_is_declared_by_its_absolute_path_is_not_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write({(token := tmp_path / "keys/.token"): SECRET})
    write_entry(command="./bot {port} {key}", cwd="mine", build="make", files=[".", str(token)])
    run = play("mine")
    assert (seen(run), holds(run.path, SECRET)) == ({20}, False)


def test_a_source_is_never_written_through_a_link_that_the_build_has_made():
    write({"mine/data/book": "old"})
    build = f"rm -r data && ln -s '{Path('mine/data').resolve()}' data && make"
    write_entry(command="./bot {port} {key}", cwd="mine", build=build)
    commit()
    write({"mine/data/book": "new"})
    before = state_of(".")
    assert fingerprint() != fingerprint("mine@HEAD")
    assert state_of(".") == before
