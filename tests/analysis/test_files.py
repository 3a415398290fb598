import csv
import re
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import simulate_games
from orchestrator.analysis import rate
from orchestrator.analysis.files import read_games, write_csv
from orchestrator.analysis.headings import Headings
from orchestrator.errors import ArenaError

HEADER = "bot_a,bot_b,score_a\n"
TWO_SCORES = "bot_a;bot_b;score_a;score_b\n"
LEAGUE = "bot_a=home_team,bot_b=away_team,score_a=home_score,score_b=away_score"


@pytest.fixture
def read(tmp_path):
    def read(content, name="games.csv", columns=""):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_games(tmp_path / name, Headings.parse(columns))

    return read


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a,b,1\nb,c,0.5\n",
        "\ufeffbot_a;bot_b;score_a\r\na;b;1\r\nb;c;0,5",
        "Bot A\tBOT_B\tScore-A\na\tb\t1.0\nb\tc\t.5\n",
        'League "2\n\nsep=;\n' + HEADER + "\na,b,1\n,,\n  \nb,c,0.5\n\n",
        'note, score_a , bot_b, bot_a\n"x, y", 1-0, b , "a"\n, ½, c, b\n',
        HEADER + "a,b,100%\n" + HEADER + "b,c,50%\n",
    ],
)
def test_files_as_people_save_them(read, text):
    games = read(text)[["bot_a", "bot_b", "score_a"]]
    assert games.to_numpy().tolist() == [["a", "b", 1], ["b", "c", 0.5]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no column bot_a or bot_b or score_a"),
        ("bot_a,bot_b,result\na,b,1\n", "no column score_a"),
        ("bot_a,bot_b,score_a,Score A\na,b,1,0\n", "two columns named score_a"),
        ("Title\n" + HEADER + "a,b,1\n\na,b,won\n", "Line 5 has the score_a 'won'"),
        (HEADER + "a,b,nan\n", "Line 2 has the score_a 'nan'"),
        (HEADER + "a,b\n", "Line 2 has the score_a ''"),
        ("Title\n" + HEADER + "a,b,0,5\n", "Expected 3 fields in line 3, saw 4"),
        (HEADER + "a,b,3\n", "Line 2 has the score_a '3'.*score_b=HEADING"),
        (TWO_SCORES + "a;b;3;1\na;b;3;\n", "Line 3 has the score_b ''; it must be a number"),
        (TWO_SCORES + "a;b;NA;NA\n", "Line 2 has the score_a 'NA'"),
        (TWO_SCORES + "a;b;1;inf\n", "Line 2 has the score_b 'inf'"),
        (TWO_SCORES + "a;b;1,234;987\n", "'1,234'; that may be thousands or decimals"),
        (TWO_SCORES + "a;b;987;1.234\n", "score_b '1.234'; that may be thousands or decimals"),
        (HEADER + "a,,1\n", "Line 2 has no bot_b"),
        (HEADER + "rush,b,1\nb,Rush,1\n", "'rush' and 'Rush' look like one name"),
        (HEADER + "rush,b,1\nb,rush.,1\n", "look like one name"),
        ("map," + HEADER + "lake,a,b,1\nLake,a,b,1\n", "'lake' and 'Lake' look like .* one map"),
        ("map," + HEADER + "a b,a,b,1\na  b,a,b,1\n", "look like one name"),
        (HEADER + "\x1b[1mrush,b,1\n", "control character"),
        ((HEADER + "é,b,1\n").encode("cp1252"), "not UTF-8"),
    ],
)
def test_doubtful_files_are_refused_with_the_cause(read, content, cause):
    with pytest.raises(ArenaError, match=rf"games\.csv: .*{cause}"):
        read(content)


@pytest.mark.parametrize("title", ["", "League, 2024\n\n", "League;;;;\n"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_other_headings_are_listed_with_the_option_that_maps_them(read, title, separator):
    text = title + ",home_team,away_team,home_score,away_score\n0,a,b,3,1\n"
    with pytest.raises(ArenaError) as raised:
        read(text.replace(",", separator))
    assert "are 'home_team', 'away_team', 'home_score', 'away_score'. " in str(raised.value)
    assert "--columns bot_a=HEADING,bot_b=HEADING,score_a=HEADING" in str(raised.value)
    assert "score_b=HEADING" in str(raised.value)


def test_a_refusal_lists_the_headings_of_parquet_and_stays_short(read):
    wide = pd.DataFrame({f"c{number}": [1] for number in range(100)})
    with pytest.raises(ArenaError, match=r"are 'c0', 'c1', .* 'c39' and 60 more\."):
        read(wide.to_parquet(), "games.parquet")


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_of_two_scores_the_higher_wins(read, kind):
    league = pd.DataFrame(
        {
            "Home Team": "a",
            "Away Team": "b",
            "Home Score": [10, 1, 0, -1, 1],
            "Away Score": [9, 3, 0, -2, 1.5],
            "City": "x",
        }
    )
    games = read(getattr(league, f"to_{kind}")(), f"games.{kind}", f"{LEAGUE}, map = city,")
    assert games.to_numpy().tolist() == [["a", "b", s, "x"] for s in (1, 0, 0.5, 1, 0)]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (TWO_SCORES + "a;b;1;3\n", ""),
        (TWO_SCORES + "a;b;9.875;12.125\n", ""),
        (TWO_SCORES + "a;b;12.125;13.5\n", ""),
        (TWO_SCORES + "a;b;0,125;½\n", ""),
        (TWO_SCORES + "a;b;0;unknown\n", "score_b="),
        ("bot_a,bot_b,score_a,score_b,won\na,b,-5,-2,0\n", "score_a=won"),
        (HEADER + "b,a,0\n", "bot_a=bot_b,bot_b=bot_a"),
        ("White,Black,Result,x,y\na,b,0-1,black,black\n", "bot_a=white,bot_b=black,score_a=result"),
        ('bot_a,bot_b,,"Goals, A",#\na,b,,1,2\n', "score_a=Goals A,score_b=#"),
    ],
)
def test_only_the_columns_that_are_meant_decide_a_game(read, text, columns):
    assert read(text, columns=columns).to_numpy().tolist() == [["a", "b", 0]]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("home", "Write COLUMN=HEADING"),
        ("bota=home", "Did you mean 'bot_a'?"),
        ("bot_a=", "needs a heading after bot_a="),
        ("bot_a=x,bot_a=y", "gives bot_a two headings"),
        ("bot_a=x,bot_b=X", "to both bot_a and bot_b"),
        ("bot_a=bot_b", "no column bot_b"),
        ("map=city", "no column city. The headings are 'bot_a', 'bot_b', 'score_a'."),
    ],
)
def test_a_faulty_mapping_is_refused_with_the_cause(read, columns, cause):
    with pytest.raises(ArenaError, match=re.escape(cause)):
        read(HEADER + "a,b,1\n", columns=columns)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a,b,1\nc,,*\nb,a,0\na,b, * \n",
        TWO_SCORES + "a;b;2;1\nc;a;*;*\nb;a;0;4\na;b;;*\n",
    ],
)
def test_unfinished_games_are_skipped_and_counted(read, text):
    with pytest.warns(UserWarning, match=r"games\.csv: Skipped 2 unfinished games .* line 3"):
        games = read(text)
    assert games.to_numpy().tolist() == [["a", "b", 1], ["b", "a", 0]]
    assert rate(games).bots == ["a", "b"]


def with_outcomes(*outcomes):
    return "outcome," + HEADER + "".join(f"{outcome},a,b,0.5\n" for outcome in outcomes)


def ends(games):
    return rate(games).table[["forfeits", "tick_limits"]].to_numpy()


def test_outcomes_count_however_they_are_spelled_and_an_empty_one_is_ordinary(read):
    games = read(with_outcomes("FORFEIT", "Tick limit", "tick_limit", ""))
    assert ends(games).tolist() == [[0.25, 0.5]] * 2


@pytest.mark.parametrize("text", [HEADER + "a,b,1\n", with_outcomes("", "")])
def test_without_outcomes_forfeits_and_tick_limits_are_not_measured(read, text):
    assert np.isnan(ends(read(text))).all()


def test_an_unknown_outcome_is_named_and_not_taken_for_an_ordinary_game(read):
    with pytest.warns(UserWarning, match="Line 3 has the outcome 'crash', which is none of"):
        assert np.isnan(ends(read(with_outcomes("draw", "crash")))).all()


def test_accents_match_however_they_are_stored(read):
    assert rate(read(HEADER + "\xe9,b,1\nb,e\u0301,0\n")).bots == ["\xe9", "b"]


def test_a_seed_is_one_seed_however_its_number_is_written(read):
    seeds = ["7", "7.0", "07", "\N{FULLWIDTH DIGIT SEVEN}"]
    games = read("seed," + HEADER + "".join(f"{seed},a,b,1\n" for seed in seeds))
    assert list(games["seed"]) == [7] * 4


@pytest.mark.parametrize("seeds", [["1", "", "1"], ["x", "", "7"], ["", "", ""]])
def test_seeds_may_be_text_or_missing(read, seeds):
    games = read("seed," + HEADER + "".join(f"{seed},a,b,0.5\n" for seed in seeds))
    assert list(games["seed"].isna()) == [not seed for seed in seeds]
    assert rate(games).total_games == 3


@pytest.mark.parametrize(
    "columns",
    [
        {},
        {"bot_a": pd.Categorical(["7 ", "b"])},
        {"score_a": [True, False]},
        {"score_a": ["1-0", "0%"]},
        {"seed": [3.0, None], "map": None, "outcome": ["Forfeit", None]},
    ],
)
def test_parquet_is_read_as_its_csv_would_be(read, columns):
    games = pd.DataFrame({"bot_a": ["7", "b"], "bot_b": [8, 7], "score_a": [1, 0]} | columns)
    found = read(games.to_parquet(), "games.parquet")
    assert found[["bot_a", "bot_b", "score_a"]].to_numpy().tolist() == [
        ["7", "8", 1],
        ["b", "7", 0],
    ]
    pd.testing.assert_frame_equal(rate(found).table, rate(read(games.to_csv())).table)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"bot_a": ["a", ""]}, "Row 2 has no bot_a"),
        ({"bot_a": ["a", "B"]}, "'B' and 'b' look like one name"),
        ({"map": ["lake", "LAKE"]}, "'lake' and 'LAKE' look like one name"),
        ({"score_a": [1, None]}, "Row 2 has the score_a ''"),
        ({"map": [[1], [2]]}, "list"),
    ],
)
def test_doubtful_parquet_is_refused_with_the_cause(read, columns, cause):
    games = pd.DataFrame({"bot_a": ["a", "a"], "bot_b": "b", "score_a": 1} | columns)
    with pytest.raises(ArenaError, match=rf"games\.parquet: .*{cause}"):
        read(games.to_parquet(), "games.parquet")


def test_json_is_not_taken_for_csv_with_other_headings(read):
    with pytest.raises(ArenaError, match=r"games\.json: Results cannot be read from JSON"):
        read('[{"bot_a": "a", "bot_b": "b", "score_a": 1}]', "games.json")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (
            b'; A comment\r\n\r\n[Event "?"]\r\n[White "M\xfcller"]\r\n\r\n1. e4 {a, b} 1-0',
            "PGN",
        ),
        (b'\xef\xbb\xbf{"bot_a": "a"}\n', "JSON"),
        (b"PK\x03\x04\x14\x00\xff", "a spreadsheet"),
        (b"<!DOCTYPE html><table>", "HTML"),
    ],
)
def test_another_format_is_named_whatever_the_file_is_called(read, content, kind):
    with pytest.raises(ArenaError, match=f"Results cannot be read from {kind}"):
        read(content)


def test_so_is_a_database(read, tmp_path):
    with closing(sqlite3.connect(tmp_path / "real.db")) as database:
        database.execute("create table games (bot_a, bot_b, score_a)")
    with pytest.raises(ArenaError, match="from a SQLite database"):
        read((tmp_path / "real.db").read_bytes(), "games.db")


def test_a_damaged_parquet_file_is_named(read):
    with pytest.raises(ArenaError, match=r"games\.parquet: "):
        read(b"PAR1 and no more", "games.parquet")


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_names_and_seeds_survive_a_file(tmp_path, awkward_names, kind):
    games = simulate_games(dict.fromkeys(awkward_names, 0), 12, np.random.default_rng(1))
    getattr(games, f"to_{kind}")(tmp_path / f"games.{kind}")
    table = rate(read_games(tmp_path / f"games.{kind}")).table
    pd.testing.assert_frame_equal(table, rate(games).table)


def test_exported_names_are_no_formulas(tmp_path, awkward_names):
    write_csv(pd.DataFrame({"bot": [*awkward_names, "@x", " -1"], "elo": -1.5}), tmp_path / "r.csv")
    with (tmp_path / "r.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC))
    names = [name.replace("=", "'=") for name in awkward_names]
    assert rows[1:] == [[name, -1.5] for name in [*names, "'@x", "' -1"]]
