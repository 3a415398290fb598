"""The preload makes unmodified bots faster, and changes none of their games."""

import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from orchestrator.tinyhold.wire.host import link, preload
from tests.wire.support import KEY, PROGRAMS, PYTHON, built_in, outsider, play, served, setup_of
from tests.wire.test_tournaments import enter, run
from tests.wire.test_turn_parser import turns

pytestmark = pytest.mark.slow

TICKS = 280
PYENV = Path.home() / ".pyenv" / "versions"
HABITS = ["sorts", "annotates", "keeps", "reads", "reconnects", "skips"]


@pytest.fixture(autouse=True)
def witnesses(home, node_ws, monkeypatch):
    subprocess.run(["git", "init", "-q"], check=True)  # or the files beside a bot are guarded
    for name in ("witness.mjs", "witness.py"):
        shutil.copy(PROGRAMS / name, home)
    shutil.copytree(PROGRAMS / "node_modules" / "ws", home / "node_modules" / "ws")
    for name in preload.ADDITIONS:  # the shell or another test's game may have set them
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def note(tmp_path, monkeypatch):
    """The file that the preload creates once it has parsed a turn, here in every game."""
    path = tmp_path / "parsed"

    def adapt(given, port, folder, note):
        return preload.with_preload(given, port, folder, note or path)

    monkeypatch.setattr(link, "with_preload", adapt)
    return path


def witness(language, habit):
    program = f"{PYTHON} witness.py" if language == "python" else f"{language} witness.mjs"
    return f"{program} {{port}} {{key}} {habit}"


def play_both_ways(note, is_parsed=True, setup=None, **table):
    games = []
    for is_preloaded in (False, True):
        with outsider(**table, preload=is_preloaded) as bot:
            games.append(play(setup or setup_of(max_ticks=TICKS), bot, built_in("economy")))
        assert (games[-1].outcome, games[-1].seats[0].error) == ("tick-limit", None)
        assert note.exists() == (is_preloaded and is_parsed)
    plain, fast = games
    assert len(plain.commands) > plain.ticks // 2  # it kept giving orders
    assert (fast.commands, fast.state_hash) == (plain.commands, plain.state_hash)
    assert fast.seats[0].output == plain.seats[0].output
    return fast


@pytest.mark.parametrize("language", ["node", "python"])
@pytest.mark.parametrize("habit", HABITS)
def test_a_habit_that_begins_late_changes_no_game(note, language, habit):
    play_both_ways(note, command=witness(language, habit))


def test_a_bot_may_ask_for_deltas_late(note):
    play_both_ways(note, command=witness("node", "switches"))


@pytest.mark.parametrize(
    ("language", "habit", "is_parsed"),
    [
        ("node", "worker", False),
        ("node", "evaluates", False),
        ("node", "revives", False),
        ("python", "worker", True),
        ("python", "evaluates", False),
    ],
)
def test_other_ways_of_parsing_get_the_true_text(note, language, habit, is_parsed):
    play_both_ways(note, is_parsed, setup_of(max_ticks=200), command=witness(language, habit))


def test_a_forest_is_the_same_as_its_trees_fall(note):
    setup = setup_of("random-forest-96", max_ticks=800, online=True)
    command = f"node {shlex.quote(str(PROGRAMS / 'witness.mjs'))} {{port}} {{key}} skips"
    play_both_ways(note, setup=setup, command=command)


def test_a_large_turn_comes_in_the_same_fragments(note):
    setup = setup_of("random-forest-96", max_ticks=200)
    play_both_ways(note, setup=setup, command=witness("node", "measures"))


@pytest.mark.parametrize("version", ["3.9", "3.10", "3.12", "3.13", "3.14"])
def test_the_bot_may_have_another_python(note, home, version):
    candidates = [shutil.which(f"python{version}"), *PYENV.glob(f"{version}.*/bin/python")]
    makes_venv = ["-m", "venv", "--without-pip", "venv"]
    if not any(p and subprocess.call([p, *makes_venv]) == 0 for p in candidates):
        pytest.skip(f"Python {version} is not installed")
    Path("turns.txt").write_text("\n".join(turns(seed=1, count=30)))
    shutil.copy(PROGRAMS / "reader.py", home)
    variables = preload.with_preload({}, 1, home, note)
    command = ["venv/bin/python", "-W", "error", "reader.py", "turns.txt"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("30 turns are right\n", "")
    assert note.exists() == (version != "3.9")


@pytest.mark.parametrize("language", ["node", "python"])
def test_a_launcher_passes_it_on(note, language):
    Path(".launch.py").write_text(
        "import os, sys; os.execvpe(sys.argv[1], sys.argv[1:], os.environ)"
    )
    play_both_ways(note, command=f"{PYTHON} .launch.py {witness(language, 'sorts')}")


def test_typescript_through_npm_start(note, home):
    if not (tsx := PROGRAMS / "node_modules" / ".bin" / "tsx").exists():
        pytest.skip("run `npm install` in tests/wire/programs")
    source = Path("witness.mjs").read_text().replace("let requests = 0", "let requests: number = 0")
    Path("bot.mts").write_text(source)
    Path("package.json").write_text('{"scripts": {"start": "\\"$TSX\\" bot.mts"}}')
    variables = {"TSX": str(tsx), "npm_config_update_notifier": "false"}
    play_both_ways(note, command="npm start --silent -- {port} {key} annotates", env=variables)


def test_the_users_node_options_hold_for_the_bot_and_its_children(note, home):
    Path("greet.cjs").write_text("globalThis.greeting = 'ahoy';")
    variables = {"NODE_OPTIONS": "--require ./greet.cjs"}
    game = play_both_ways(note, command=witness("node", "spawns"), env=variables)
    assert "ahoy and --require ./greet.cjs,ahoy,1" in game.seats[0].output


def test_the_users_sitecustomize_runs_for_the_bot_and_its_children(note, home, monkeypatch):
    Path("lib").mkdir()
    Path("lib/sitecustomize.py").write_text("import builtins, json; builtins.greeting = 'ahoy'")
    monkeypatch.setenv("PYTHONPATH", str(home / "lib"))
    game = play_both_ways(note, command=witness("python", "spawns"))
    assert "ahoy and ahoy" in game.seats[0].output


def test_a_game_in_real_time_is_played_without_it(note):
    with outsider(command=witness("node", "")) as bot:
        play(setup_of(max_ticks=20, realtime=True), bot, built_in("idle"))
        assert not note.exists()
        play(setup_of(max_ticks=20), bot, built_in("idle"))
        assert note.exists()


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (witness("node", "keeps"), None),
        (witness("python", "keeps"), None),
        (witness("node", "worker"), "does not see it parse"),
        (f"NODE_OPTIONS= {witness('node', '')}", "sets NODE_OPTIONS"),
        (f"PYTHONPATH=${{PYTHONPATH:-lib}} {witness('python', 'keeps')}", "sets PYTHONPATH"),
        (witness("node --env-file=limits.env", ""), "sets NODE_OPTIONS"),
        (witness("node --env-file keys.env", ""), None),
        (witness("node", "peeks"), "plays differently"),
        (witness("node", "refuses"), "fails under"),
    ],
)
def test_the_trial_says_why_a_bot_gets_the_plain_protocol(command, reason):
    Path("limits.env").write_text("NODE_OPTIONS=--max-old-space-size=900")
    Path("keys.env").write_text("COLOUR=red")
    with outsider(command=command) as bot:
        trial = bot.try_preload(realtime=False, repeatable=True)
    assert trial.preload == (reason is None)
    assert (reason in trial.remark and "`deltas`" in trial.remark) if reason else not trial.remark


def test_a_bot_in_another_language_is_told_of_the_extensions_and_of_no_parser(home):
    shutil.copy(Path(shutil.which("node")).resolve(), "compiled")  # stands for any other program
    with outsider(command=witness("node", "worker").replace("node", "./compiled", 1)) as bot:
        remark = bot.try_preload(realtime=False, repeatable=True).remark
    assert "`deltas` and `turnDone`" in remark
    assert not any(word in remark.lower() for word in ("node", "python", "preload", "json"))


def test_a_bot_that_uses_deltas_needs_no_preload_and_no_remark():
    with served(built_in("idle")) as (port, _):
        entry = {"url": f"ws://127.0.0.1:{port}", "key": KEY}
        with outsider(**entry) as bot:
            trial = bot.try_preload(realtime=False, repeatable=True)
    assert (trial.preload, trial.remark) == (False, "")


def test_tournaments_are_the_same_here_on_ray_and_without_it(capsys):
    enter(
        fast=witness("node", "annotates"),
        slow={"command": witness("node", "annotates"), "preload": False},
    )
    options = {"teams": True, "online": True, "max_ticks": 200}
    runs = [
        run("fast,idle", **options),
        run("fast,idle", **options, workers=1),
        run("slow,idle", **options),
    ]
    assert len({tuple(sorted(result.games.state_hash)) for result in runs}) == 1
    assert all(list(result.games.outcome) == ["tick-limit"] * 2 for result in runs)
    versions = [v for result in runs for v in result.manifest.versions.values()]
    assert [v.entry.preload for v in versions if hasattr(v, "entry")] == [True, True, False]
    assert "plain protocol" not in capsys.readouterr().err


def test_a_bot_that_fails_under_it_plays_without_it_and_is_told(capsys):
    enter(mine=witness("node", "refuses"))
    assert list(run("mine,idle").games.outcome) == ["tick-limit"] * 2
    assert (
        "mine gets the plain protocol, which is slow, because it fails" in capsys.readouterr().err
    )
