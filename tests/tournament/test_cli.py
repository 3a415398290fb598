import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import orchestrator
from orchestrator import cli
from tests.tournament.support import ORCHESTRATE, orchestrate, rows

pytestmark = pytest.mark.slow


def invoke(*arguments):
    return CliRunner().invoke(cli.orchestrate, arguments, catch_exceptions=False)


def test_the_main_job_beside_a_users_own_bots_module():
    Path("bots.py").write_text("raise SystemExit('not ours')")
    done = orchestrate(
        "--bots", "rush,economy,expert", "--maps", "random-forest-96", "--seeds", "1"
    )
    assert done.returncode == 0, done.stderr
    assert "Ratings from 6 games" in done.stdout
    assert Path(done.stdout.split("Report:")[1].strip()).is_file()


def test_results_are_shown_on_a_terminal_that_lacks_their_letters():
    Path("games.csv").write_text("bot_a,bot_b,score_a\nžába,vlk,1\nvlk,žába,1\n")
    done = orchestrate("ratings", "games.csv", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, "vlk" in done.stdout) == (0, True), done.stderr


def test_sets_of_strings_have_one_order_in_process_and_on_ray(write_bot):
    write_bot("mine", "return int(next(iter({str(n) for n in range(99)})))")
    for workers in "01":
        orchestrate("--game=auction", "--bots=mine,even", "--workers", workers, "--out", workers)
    assert rows(orchestrator.load("0")) == rows(orchestrator.load("1"))


@pytest.mark.parametrize("arguments", [["--help"], ["bots"], ["maps"], ["--bots", "rsh,expert"]])
def test_quick_answers_import_nothing_slow(arguments):
    command = [sys.executable, "-X", "importtime", *ORCHESTRATE[1:], *arguments]
    imports = subprocess.run(command, capture_output=True, text=True).stderr
    assert re.search(r"\| +click$", imports, re.M)
    assert not re.findall(r"\| +(numpy|pandas|pyarrow|matplotlib|ray)$", imports, re.M)


def test_workers_import_nothing_large(play, write_bot):
    large = {"pandas", "matplotlib", "pyarrow", "ray"}
    write_bot("mine", f"assert not {large} & set(sys.modules)\nreturn 1", "import sys")
    assert play("mine,even", workers=2).players["error"].isna().all()


def test_a_new_bot_is_listed_plays_and_is_never_overwritten(play):
    assert invoke("new", "mine", "--game=auction").exit_code == 0
    assert re.search("mine +Saves its money", invoke("bots", "--game=auction").output)
    assert play("mine,even").players["error"].isna().all()
    Path("bots/mine.py").write_text("my work")
    assert "already exists" in invoke("new", "mine", "--game=auction").output
    assert Path("bots/mine.py").read_text() == "my work"


def test_bots_are_listed_with_their_parameters():
    invoke("new", "mine")
    assert re.search(r"^rush +Attacks(.|\n)*^mine .*\n +workers=\d+", invoke("bots").output, re.M)


def test_maps_are_listed_and_drawn():
    assert "random-forest-N" in invoke("maps").output
    assert invoke("maps", "random-open-32", "--seed=3").output == "random-open-32-3.png\n"
    assert Path("random-open-32-3.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["botz"], "Did you mean 'bots'"),
        (["--seeds=3"], "--bots"),
        (["--game=auction", "bots"], "after 'bots'"),
        (["--bots=rsh,expert"], "Did you mean 'rush'"),
        (["--bots=hunter,sniper"], "for --game tuxanci"),
        (["--bots", "rush,", "expert"], "commas and no spaces"),
        (["new", "../mine"], "will not do"),
        (["new", "rush"], "installed bot"),
        (["maps", "poc-64x64", "--out=absent/a.png"], "Cannot write"),
    ],
)
def test_mistakes_get_a_message(arguments, message):
    result = invoke(*arguments)
    assert result.exit_code != 0
    assert message in result.output


def test_a_list_given_twice_means_both():
    options = ["--bots=idle", "--bots=random", "--maps=poc-64x64", "--maps=random-open-32"]
    invoke(*options, "--seeds=1", "--max-ticks=50", "--workers=0", "--out=run")
    assert orchestrator.load("run").games["map"].value_counts().tolist() == [2, 2]


def test_a_traceback_shows_only_the_bots_own_frames():
    Path("mine.py").write_text(
        "from orchestrator.tinyhold import Bot\nclass Mine(Bot):\n"
        "    def on_turn(self, view): view.own('castel')"
    )
    run = orchestrator.run("./mine.py,idle", seeds=1, workers=0)
    assert re.findall(r'File "(.*?)"', run.players["error"].dropna().iloc[0]) == ["mine.py"]


def test_ratings_of_a_folder_of_runs_names_one(play):
    path = play("even,fair").path
    assert f"such as {path}" in invoke("ratings", "results").output


def test_opening_a_run_executes_none_of_its_code(play, write_bot):
    from orchestrator.analysis.report import write_report

    mark = Path("was-run").resolve()
    write_bot("mine", top=f"open({str(mark)!r}, 'w').close()")
    path = play("mine,even").path
    mark.unlink()
    run = orchestrator.load(path)
    run.ratings(), write_report(run), rows(run), run.setup(run.games["game_id"][0])
    assert not mark.exists()
