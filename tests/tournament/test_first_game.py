"""The first game is played among the user's own files, and must leave them as they were."""

from pathlib import Path

import pytest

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
