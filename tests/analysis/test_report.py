import html
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import SAMPLE_TICKS, UNITS, SimulatedRun, simulate_games
from orchestrator.analysis import rate, summaries
from orchestrator.analysis.losses import telling_losses, weaknesses
from orchestrator.analysis.report import write_report
from orchestrator.errors import ArenaError

SCRIPT = "<script>document.body.remove()</script>"


def tournament(elo, seeds, **options):
    return simulate_games(elo, seeds, np.random.default_rng(2), **options)


def texts(svg):
    return [text.text for text in ElementTree.parse(svg).iterfind(".//{*}text")]


@pytest.fixture
def run(tmp_path):
    games = tournament({"best": 200, "middle": 0, "worst": -200}, 30, maps=["dry", "wet"])
    games.loc[(games["map"] == "wet") & (games["bot_a"] == "middle"), "score_a"] = 0
    games["outcome"] = np.where(games.index % 50 == 0, "forfeit", "decided")
    return SimulatedRun(tmp_path / "my run", games, "Traceback:\n  line 1\nValueError: boom")


def test_the_page_stands_alone_and_its_figures_are_files(run):
    page = write_report(run).read_text()
    figures = sorted(figure.stem for figure in (run.path / "figures").iterdir())
    assert figures == [
        *("conduct", "cross-table", "lengths", "maps", "over-time-army", "over-time-economy"),
        *("ranking", "sides", "unit-mix"),
    ]
    links = re.findall(r'(?:src|href)="([^"#][^,"]*)', page)
    assert links == ["data:image/svg+xml;base64"] * (len(figures) - 2)  # two are tables there
    assert "ValueError: boom" in page


@pytest.mark.slow
def test_batches_add_up_to_what_whole_tables_give(run, monkeypatch):
    whole = run.batches
    monkeypatch.setattr(summaries, "CHUNK_ROWS", 100)
    monkeypatch.setattr(summaries, "SAMPLE", len(run.games))
    run.batches = lambda *table: (
        batch.slice(start, 70) for batch in whole(*table) for start in range(0, len(batch), 70)
    )
    games, players = summaries.summarise_games(run), summaries.summarise_players(run)
    pd.testing.assert_frame_equal(games.ratings.table, rate(run.games).table)

    seats = pd.read_parquet(run.path / "players")
    means = seats.groupby("bot")[list(players.means)].mean()
    pd.testing.assert_frame_equal(players.means, means)
    assert players.failures["times"].sum() == seats["error"].count() > 0

    play = summaries.summarise_timeline(run, games)
    timeline = pd.read_parquet(run.path / "timeline").merge(seats)
    pd.testing.assert_frame_equal(play.unit_mix, timeline.groupby("bot")[list(UNITS)].mean())
    timeline = timeline.merge(run.games).query("bot == 'middle' and tick == 10 * @SAMPLE_TICKS")
    won = timeline[timeline["score_a"] != timeline["slot"]]
    curve = play.curves.query("bot == 'middle' and score == 1").set_index("tick")["Economy"]
    assert curve[10 * SAMPLE_TICKS] == pytest.approx(won["worker"].mean())


def test_a_long_run_is_sampled(run, monkeypatch):
    monkeypatch.setattr(summaries, "SAMPLE", 5)
    assert set(summaries.summarise_games(run).sample.groupby(["bot", "score"]).size()) == {5}


def test_worst_match_up_map_and_telling_losses(run):
    middle = weaknesses(summaries.summarise_games(run))["middle"]
    assert (middle.opponent.name, middle.map.name) == ("best", "wet")
    games = run.games.set_index("game_id")
    games["loser"] = games["bot_a"].where(games["score_a"] == 0, games["bot_b"])
    for loss in telling_losses(run):
        assert games["loser"][loss.game_id] == loss.bot
    lost = games.query("loser == 'middle' and outcome == 'decided'")
    longest = next(loss for loss in middle.losses if loss.why == "Longest fight")
    assert longest.game_id == lost["ticks"].idxmax()
    lost = lost[(lost[["bot_a", "bot_b"]] == "best").any(axis=1)]
    assert middle.losses[0].game_id == lost["ticks"].idxmin()
    assert (middle.losses[1].why, middle.losses[1].opponent) == ("Biggest upset", "worst")


@pytest.mark.slow
def test_a_weakness_says_whose_score_it_is_and_names_every_losing_match_up(tmp_path):
    scores = {("expert", "archers"): 3, ("expert", "rush"): 3, ("archers", "rush"): 4}
    rows = [(*pair, float(game < wins)) for pair, wins in scores.items() for game in range(4)]
    games = pd.DataFrame(rows, columns=["bot_a", "bot_b", "score_a"]).assign(map="m", seed=1)
    page = write_report(SimulatedRun(tmp_path, games)).read_text()
    text = " ".join(re.sub("<[^>]*>", "", page).split())
    assert "No losing match-up: at worst, expert scores 75% against archers (4 games)." in text
    assert "Losing match-ups: archers scores 25% against expert (4 games)." in text
    assert "rush scores 0% against archers (4 games) and 25% against expert (4 games)." in text


@pytest.mark.slow
def test_losses_give_the_replay_command_and_link_to_pages_that_exist(run):
    first, second, *_ = telling_losses(run)
    (run.path / "replays").mkdir()
    (run.path / f"replays/{first.game_id}.html").touch()
    page = html.unescape(write_report(run).read_text())
    assert set(re.findall(r'href="replays/(\w+).html"', page)) == {first.game_id}
    assert f"orchestrate replay '{run.path}' {second.game_id}" in page


@pytest.mark.slow
def test_long_names_that_differ_in_the_middle_stay_apart_in_figures(tmp_path):
    elo = {f"rush:barracks=5,reinforcements={n},wave=28,wood_percent=27": n for n in range(5)}
    write_report(SimulatedRun(tmp_path, tournament(elo, 2)))
    for figure in (tmp_path / "figures").iterdir():
        numbers = {text[:7] for text in texts(figure) if "rush" in text}
        assert figure.stem == "lengths" or numbers == {f"{n}. rush" for n in range(1, 6)}


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_names_and_errors_stay_text_in_figures_and_a_browser(tmp_path, awkward_names, page):
    games = tournament(dict.fromkeys([*awkward_names, "bell\a"], 0), 1, maps=["<i>$x_$"])
    path = write_report(SimulatedRun(tmp_path / "<u>", games.assign(outcome="forfeit"), SCRIPT))
    names = {*awkward_names, r"bell\x07"}
    for figure in (path.parent / "figures").iterdir():
        assert figure.stem == "lengths" or names <= set(texts(figure)), figure.name

    page.goto(path.as_uri())
    assert names <= set(page.locator("h3").all_text_contents())
    assert set(page.locator("pre").all_text_contents()) == {SCRIPT}
    assert page.locator("script, i, u").count() == 0


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rows",
    [
        [("a", "b", 1.0, 9000)],
        [("a", "b", 0.5, 0)],
        [("a", "a", 1.0, 9000)],
        [("a", "b", 0.5, 9000), ("c", "d", 0.0, 5)],
    ],
)
def test_the_least_of_runs_get_a_report_without_nan(tmp_path, rows):
    games = pd.DataFrame(rows, columns=["bot_a", "bot_b", "score_a", "ticks"])
    page = write_report(SimulatedRun(tmp_path, games.assign(map="m", seed=1))).read_text()
    drawn = [text for figure in (tmp_path / "figures").iterdir() for text in texts(figure)]
    assert not re.search(r"\b(nan|inf)\b", re.sub('src="[^"]*"', "", page) + " ".join(drawn))


def test_a_run_without_games_is_refused(run):
    run.batches = lambda table, columns: []
    assert "No games" in repr(run.findings())
    with pytest.raises(ArenaError, match="no games"):
        write_report(run)
