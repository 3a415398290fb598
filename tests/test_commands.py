"""Each command is a function of `orchestrator`, and every kind of run has findings."""

import inspect
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import orchestrator
from orchestrator import cli

FIXTURES = Path(__file__).parent / "fixtures"
COMMANDS = cli.orchestrate.list_commands(None)
# Where a command's name is a package's, or the command does two things.
FUNCTIONS = {
    "bots": ["bots", "bot_files"],
    "maps": ["maps", "draw_map"],
    "replay": ["save_replay"],
    "report": ["write_report"],
    "web": ["serve_pages", "export_pages"],
}
ABOUT_PRINTING = {"as_json", "launch"}


def invoke(*arguments):
    return CliRunner().invoke(cli.orchestrate, arguments, catch_exceptions=False)


def keywords(*functions):
    parameters = [p for f in functions for p in inspect.signature(f).parameters.values()]
    assert not [p for p in parameters if p.kind == p.VAR_KEYWORD]
    return {parameter.name for parameter in parameters}


def options(command):
    return {option.name.removeprefix("no_") for option in command.params} - ABOUT_PRINTING


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", sorted(set(COMMANDS) - {"league"}))
def test_every_option_is_a_keyword_of_the_commands_function(name):
    functions = [getattr(orchestrator, function) for function in FUNCTIONS.get(name, [name])]
    assert options(cli.orchestrate.get_command(None, name)) <= keywords(*functions)


def test_so_it_is_for_the_tournament_and_the_league():
    assert options(cli.orchestrate) - {"version"} == keywords(orchestrator.run)
    league = orchestrator.League
    methods = {"add": league.add, "run": league.run, "show": league.findings}
    for name, command in cli.orchestrate.get_command(None, "league").commands.items():
        assert options(command) <= keywords(league, methods.get(name, league.retire))


def test_no_function_shares_its_name_with_a_module():
    """Importing the module would replace the function."""
    modules = {path.stem for path in Path(orchestrator.__file__).parent.iterdir()}
    assert modules.isdisjoint(orchestrator.__all__)


def test_importing_the_package_imports_none_of_its_modules():
    code = "import sys, orchestrator; print([m for m in sys.modules if 'orchestrator.' in m])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_help_lists_each_command_once_and_the_daily_loop_first():
    lines = invoke("--help").output.partition("Options:")[0].splitlines()
    listed = [line.split()[0] for line in lines if line[2:].partition(" ")[0] in COMMANDS]
    assert (sorted(listed), listed[:2]) == (COMMANDS, ["new", "compare"])


@pytest.mark.parametrize(
    ("folder", "kind"),
    [
        ("format-1", "tournament"),
        ("format-1-tuned", "tune"),
        ("format-2/results/compacted", "tournament"),
        ("format-2/results/drill", "drill"),
        ("format-2/results/comparison", "compare"),
        ("format-2/results/tuning", "tune"),
        ("format-2/results/balance", "balance"),
        ("format-2/results/probe", "probe"),
        ("format-2/results/league", "league"),
    ],
)
def test_a_stored_run_has_its_kind_and_its_findings(folder, kind):
    run = orchestrator.load(shutil.copytree(FIXTURES / folder, "run"))
    assert run.kind == kind
    assert next(run.findings().sections()).title
    assert json.dumps(run.findings().summary(), allow_nan=False)


def test_a_tournament_prints_json_and_nothing_else(auction):
    words = ["--game=auction", "--bots=fair,random", "--seeds=3", "--workers=0", "--out=run"]
    found = json.loads(invoke(*words, "--json").stdout)
    assert (found["games"], found["run"]) == (6, "run")
    assert found["ratings"] == orchestrator.ratings("run").records()
    assert orchestrator.verify(orchestrator.load("run")).games == 6


def test_a_game_that_leaves_out_the_optional_attributes_gets_their_defaults(auction):
    assert (auction.anchor_bot, auction.varied_maps, auction.strategies) == ("", (), ())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, b"results/\n"),
        (b"*.pyc", b"*.pyc\nresults/\n"),
        (b"# \xe9\r\n", b"# \xe9\r\nresults/\r\n"),
        (b"/results\n", b"/results\n"),
        (b"results/*\n", b"results/*\n"),
    ],
)
def test_new_has_a_repository_ignore_the_results_once(before, after):
    subprocess.run(["git", "init", "--quiet"], check=True)
    if before is not None:
        Path(".gitignore").write_bytes(before)
    for name in ("first", "second"):
        orchestrator.new(name)
    assert Path(".gitignore").read_bytes() == after


def test_new_writes_no_ignore_file_outside_a_repository():
    assert orchestrator.new("mine") == [Path("bots/mine.py")]
    assert not Path(".gitignore").exists()
