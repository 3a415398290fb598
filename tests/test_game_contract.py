"""What tournaments, the store and the analysis rely on, checked for every installed game."""

import json
import re
from importlib.metadata import entry_points
from pathlib import Path

import pytest

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.game import WATCH_CALLS, WATCH_SLOT, Setup
from orchestrator.installed import installed_bots, load_game
from orchestrator.replay.film import HasReplays
from orchestrator.tournament.options import make_conditions

NAMES = sorted({*entry_points(group="tinyhold_arena.games").names, "auction"})
MAX_TICKS = 600


@pytest.fixture(params=NAMES)
def game(request, auction, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return load_game(request.param)


def setup_of(game, seed=1, max_ticks=MAX_TICKS):
    return Setup(game.find_map(game.default_map), seed, make_conditions(game, max_ticks=max_ticks))


def play(game, setup, players=None):
    watch = memoryview(bytearray(32)).cast("q")
    played = game.play(setup, players or [steady_bot(game)] * 2, watch)
    assert watch[WATCH_SLOT] == -1
    assert watch[WATCH_CALLS] >= 2
    return played


def steady_bot(game):
    bots = installed_bots(game)
    return bots[min(bots.keys() - {"idle", "random"})].load()


def test_the_registry_is_not_short():
    assert len(NAMES) >= 3
    assert {"tinyhold", "tuxanci"} <= set(NAMES)


@pytest.mark.parametrize("package", ["tournament", "store", "analysis"])
def test_the_shared_packages_name_no_game(package):
    pattern = re.compile(rf"""["'.]({"|".join(NAMES)})["'. \n]""")
    sources = list(Path(orchestrator.__file__).with_name(package).rglob("*.py"))
    assert sources
    assert [path.name for path in sources if pattern.search(path.read_text("utf-8"))] == []


def test_declarations_fit_together(game):
    assert load_game(game.name) is game
    assert {*game.unit_metrics, *(m for parts in game.charts.values() for m in parts)} <= {
        *game.metrics
    }
    assert not {*game.metrics, *game.totals} & {"game_id", "slot", "tick", "bot", "error"}
    assert json.loads(json.dumps(game.load_rules(None))) == game.load_rules(None)
    assert game.draw_map(setup_of(game)).axes


def test_mistakes_are_arena_errors(game):
    Path("rules.json").write_text("[nonsense")
    for mistake in (
        lambda: game.find_map("no-such-map"),
        lambda: game.load_rules(Path("rules.json")),
        lambda: game.load_rules(Path("absent.json")),
        lambda: game.starter("mine", "cobol"),
    ):
        with pytest.raises(ArenaError):
            mistake()


def test_every_bot_plays_a_game_that_replays(game):
    bots, setup = installed_bots(game), setup_of(game)
    assert len(bots) >= 3
    for bot in bots.values():
        assert issubclass(bot.load(), game.bot_class)
        played = play(game, setup, [bot.load(), steady_bot(game)])
        assert [(seat.error, len(seat.totals)) for seat in played.seats] == [
            (None, len(game.totals))
        ] * 2
        assert 0 < played.ticks <= MAX_TICKS
        assert len(played.timeline) % (2 + len(game.metrics)) == 0 < len(played.timeline)
        assert game.replay_hash(setup, played.commands, played.ticks) == played.state_hash
    if isinstance(game, HasReplays):
        assert game.film(setup, played.commands, played.ticks).state_hash == played.state_hash


def test_the_seed_decides_the_game(game):
    first, again, other = (play(game, setup_of(game, seed, 8)) for seed in (1, 1, 2))
    assert (first.state_hash, first.commands) == (again.state_hash, again.commands)
    assert first.state_hash != other.state_hash


def test_the_tick_limit_scores_a_half(game):
    played = play(game, setup_of(game, max_ticks=4))
    assert (played.outcome, played.score_a, played.ticks) == ("tick-limit", 0.5, 4)


@pytest.mark.parametrize(("failing", "score_a"), [({0}, 0), ({1}, 1), ({0, 1}, 0.5)])
@pytest.mark.parametrize("when", ["made", "called"])
def test_a_bot_that_raises_forfeits(game, failing, score_a, when):
    def fail(*_):
        raise RuntimeError("on purpose")

    methods = [name for name, value in vars(game.bot_class).items() if callable(value)]
    broken = (
        fail if when == "made" else type("Broken", (game.bot_class,), dict.fromkeys(methods, fail))
    )
    played = play(
        game, setup_of(game), [broken if s in failing else steady_bot(game) for s in (0, 1)]
    )
    assert (played.outcome, played.score_a) == ("forfeit", score_a)
    assert {
        slot for slot, seat in enumerate(played.seats) if "on purpose" in (seat.error or "")
    } == failing


@pytest.mark.slow
def test_the_starter_is_rated_stored_and_resumed(game):
    [(name, text)] = game.starter("mine", "python").items()
    Path(name).write_text(text, encoding="utf-8")
    options = {"game": game.name, "workers": 0, "max_ticks": MAX_TICKS, "out": "run"}
    first = orchestrator.run([f"./{name}", "random"], seeds=1, **options).games
    run = orchestrator.run([f"./{name}", "random"], seeds=2, **options)
    assert len(run.games) == 4
    assert set(first["game_id"]) < set(run.games["game_id"])
    assert run.players["error"].isna().all()
    assert set(game.totals) <= set(run.players)
    assert set(game.metrics) <= set(run.timeline)
    assert "mine" in run.ratings()._repr_html_()
