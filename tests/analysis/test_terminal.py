import io
import re

import numpy as np
import pandas as pd
from rich.console import Console

from benchmarks.simulated import simulate_games
from orchestrator.analysis import rate
from orchestrator.report.links import Links
from orchestrator.report.ratings import overview
from orchestrator.report.terminal import show


def shown(games, width=80):
    console = Console(file=io.StringIO(), width=width)
    show(overview(rate(games)), console, Links())
    return console.file.getvalue()


def test_standings_hold_elo_interval_shares_and_the_cross_table():
    games = pd.DataFrame(
        {
            "bot_a": "a",
            "bot_b": "b",
            "score_a": [1, 1, 0.5, 0.5] * 25,
            "outcome": ["decided", "forfeit", "tick-limit", "tick-limit"] * 25,
        }
    )
    assert re.search(r"2 +b +-95 +-\d+ to -\d+ +100 +25% +25% +50%", shown(games))
    assert re.search(r"1 +a +50 +50 +0 +75% *\n2 +b +0 +50 +50 +25%", shown(games))
    circle = [games.assign(bot_a=a, bot_b=b) for a, b in ("ab", "bc", "ac")]
    assert re.search(r"1 +a +· +75% +75%", shown(pd.concat(circle)))


def test_names_stay_text(awkward_names):
    names = [*awkward_names, "\x1b[2Jwipe"]
    text = shown(simulate_games(dict.fromkeys(names, 0), 3, np.random.default_rng(1)))
    assert [name for name in [*awkward_names, r"\x1b[2Jwipe"] if name not in text] == []
    assert "\x1b" not in text


def test_no_figure_is_cut_in_a_narrow_terminal():
    games = simulate_games({f"bot{n}": 0 for n in range(20)}, 5, np.random.default_rng(1))
    narrow, wide = shown(games, 50), shown(games, 300)
    assert max(map(len, narrow.splitlines())) <= 50
    assert sorted(re.findall(r"\d+%", narrow)) == sorted(re.findall(r"\d+%", wide))


def test_a_map_for_every_game_does_not_bury_the_ranking():
    games = simulate_games({"a": 0, "b": 0}, 500, np.random.default_rng(1))
    assert len(shown(games.assign(map=games.index)).splitlines()) < 30
