import json
import re
from pathlib import Path
from random import Random

import pytest
from click.testing import CliRunner

import orchestrator
from orchestrator.cli import orchestrate
from orchestrator.comparison import compare
from orchestrator.studies.comparing.study import open_comparison
from orchestrator.studies.options import Options

pytestmark = pytest.mark.slow

TIMID, TWIN = "fair:zeal=0.3", "fair:zeal=1.000000001"


@pytest.fixture
def options(auction, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return {"game": auction.name, "workers": 0, "out": tmp_path / "run"}


def command(*arguments, workers=0):
    options = ["--game", "auction", "--workers", str(workers), "--out", "run"]
    return CliRunner().invoke(orchestrate, ["compare", *arguments, *options])


def opened(new, old, options, margin=None, error_rate=0.05, max_pairs=20_000, **more):
    return open_comparison(new, old, Options(**options, **more), (), margin, error_rate, max_pairs)


def write_bot(path, body):
    path.write_text(f"from auction import Bot\nclass B(Bot):\n  def bid(self, view):\n    {body}\n")


@pytest.mark.parametrize(
    ("arguments", "status", "start"),
    [
        (["fair", TIMID], 0, f"fair is better than {TIMID}: +"),
        ([TIMID, "fair"], 4, f"{TIMID} is worse than fair: -"),
        (["fair", TWIN], 5, f"fair and {TWIN} do not differ, to within 10 Elo: +0 Elo"),
        (["fair", "even", "--max-pairs", "3"], 6, "It is undecided whether fair is better"),
        (
            ["fair", TIMID, "--against=even", "--against=random"],
            0,
            f"fair is better than {TIMID} against even, random",
        ),
        (["fair", TWIN, "--against", "even"], 5, f"fair and {TWIN} do not differ against even"),
    ],
)
def test_the_verdict_is_a_sentence_and_a_status(options, arguments, status, start):
    result = command(*arguments)
    assert result.exit_code == status, result.output
    (sentence,) = result.stdout.splitlines()
    assert sentence.startswith(start)
    assert (options["out"] / "report.html").exists()


def test_a_terminal_shows_the_evidence_while_it_plays(options, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    shown = command("fair", "even", "--max-pairs=3").stderr
    assert "1 of at most 3 pairs" in shown
    assert "(-3.00, +3.69)" in shown


def test_it_stops_as_soon_as_it_knows(options):
    with opened("fair", "even", options, margin=50) as comparison:
        verdicts = [comparison.test.verdict for _ in comparison.play()]
    assert set(verdicts[:-1]) == {"undecided"} != {verdicts[-1]}


def test_json_counts_the_stored_pairs(options):
    found = json.loads(
        command("random", "even", "--max-pairs=30", "--error-rate=1e-9", "--json").stdout
    )
    games = orchestrator.load("run").games
    points = games["score_a"].where(games["bot_a"] == "random", 1 - games["score_a"])
    by_seed = list(points.groupby(games["seed"]).sum())
    assert found["counts"] == [by_seed.count(total) for total in (0, 0.5, 1, 1.5, 2)]
    assert (found["verdict"], found["pairs"], found["games"]) == ("undecided", 30, 60)


def test_against_a_field_the_lead_is_the_difference_of_scores(options):
    found = compare("fair", "even", ["random", TIMID], max_pairs=20, **options)
    ratings = orchestrator.load(options["out"]).ratings()
    scores = ratings.cross_table[["random", TIMID]].mean(axis=1)
    assert found.test.estimate().value == pytest.approx(100 * (scores["fair"] - scores["even"]))
    assert ratings.meetings["fair"]["even"] == 0


def test_opponents_may_be_one_text_as_on_the_command_line(options):
    assert compare("fair", "even", f"random,{TIMID}", max_pairs=1, **options).against == [
        "random",
        TIMID,
    ]


def test_pairs_count_in_seed_order_whichever_ends_first(options):
    capped = {"error_rate": 1e-9, "max_pairs": 25}  # so that it reaches the cap

    def trace(order):
        with opened("random", "even", options, maps="short,long", **capped) as run:
            play = run.arena.play
            run.arena.play = lambda specs: (game for game in order(list(play(specs))))
            return [list(run.test.counts) for _ in run.play()]

    assert trace(reversed) == trace(list)
    assert len(trace(reversed)) == 25


def test_a_stopped_comparison_resumes_to_its_cap(options):
    capped = {"error_rate": 1e-9, "max_pairs": 20}
    with opened("random", "even", options, **capped) as stopped:
        for _ in stopped.play():
            if stopped.test.pairs == 7:
                break
    assert compare("random", "even", **capped, **options).test.pairs == 20
    seeds = orchestrator.load(options["out"]).games["seed"]
    assert seeds.value_counts().to_dict() == dict.fromkeys(range(1, 21), 2)


def test_an_edited_bot_meets_its_frozen_self(options, tmp_path):
    write_bot(tmp_path / "mine.py", "return 0")
    orchestrator.run(["./mine.py", "even"], seeds=1, **{**options, "out": "before"})
    write_bot(tmp_path / "mine.py", "return 1")
    assert command("./mine.py", "mine@before").stdout.startswith("mine is better than mine@before")


@pytest.mark.parametrize(
    ("arguments", "workers"),
    [
        (["even", "./broken.py"], 0),
        (["./raises_sooner.py", "./broken.py"], 0),
        (["./broken.py", "./broken.py"], 0),
        (["fair", "even", "--against=./broken.py"], 0),
        (["fair", "./broken.py", "--against=even"], 0),
        (["even", "./broken.py", "--max-pairs=2"], 0),
        # On Ray, games end out of order, and some are under way when the verdict comes.
        (["even", "./broken.py"], 2),
        (["fair", "even", "--against=./broken.py"], 2),
    ],
)
def test_another_bots_crashes_give_no_verdict(options, tmp_path, arguments, workers):
    write_bot(tmp_path / "broken.py", "return 1 if len(view.lots) > 5 else {}['net']")
    write_bot(tmp_path / "raises_sooner.py", "raise ValueError")
    result = command(*arguments, "--json", workers=workers)
    found = json.loads(result.stdout)
    assert (result.exit_code, found["verdict"], found["blocked"]) == (3, "undecided", True)
    bot, count = next(iter(found["forfeits"].items()))
    assert f"{bot} forfeited {count} games ({found['causes'][bot]})" in found["sentence"]
    assert found["causes"][bot] in ("KeyError: 'net'", "ValueError")


def test_a_withdrawn_opponents_crashes_are_named(options, tmp_path):
    write_bot(tmp_path / "broken.py", "import os; os.abort()")
    found = json.loads(command("fair", "even", "--against=./broken.py", "--json").stdout)
    assert (found["verdict"], found["forfeits"]) == ("undecided", {"broken": 3})
    assert f"broken forfeited 3 games ({found['causes']['broken']})" in found["sentence"]


@pytest.mark.parametrize("failure", ["raise ValueError", "import os; os._exit(1)"])
def test_the_new_bots_own_forfeits_are_losses(options, tmp_path, failure):
    write_bot(tmp_path / "broken.py", failure)
    result = command("./broken.py", "even", workers=2)
    assert result.exit_code == 4
    assert re.search(
        r"broken is worse than even.* (\d+) games; broken forfeited \1 ", result.stdout
    )


@pytest.mark.parametrize(("bid", "verdict"), [("view.purse // len(view.lots)", 3), ("0", 0)])
def test_some_crashes_allow_only_a_verdict_that_holds_without_them(options, tmp_path, bid, verdict):
    write_bot(tmp_path / "old.py", f"return 1 / 0 if view.lots == (7,) else {bid}")
    result = command("even", "./old.py")
    assert result.exit_code == verdict
    assert "old forfeited" in result.stdout


@pytest.mark.parametrize("workers", [0, 2])
def test_identical_versions_need_no_games(options, tmp_path, workers):
    write_bot(tmp_path / "mine.py", "return int(open('size').read())")
    (tmp_path / "size").write_text("3")
    orchestrator.run(["./mine.py", "even"], seeds=1, **{**options, "out": "before"})
    result = command("./mine.py", "mine@before", workers=workers)
    assert (result.exit_code, len(orchestrator.load("run").games)) == (5, 0)
    assert result.stdout == "mine and mine#2@before do not differ: they are identical versions.\n"
    assert re.search(r"mine.py +the bot's file\n +size +read in its first game", result.stderr)


def test_an_error_rate_of_zero_is_refused_before_any_game(options):
    result = command("fair", "even", "--error-rate=0")
    assert (result.exit_code, options["out"].exists()) == (1, False)
    assert "error rate must be above 0" in result.stderr


def test_ray_reaches_the_same_verdict(options):
    on_ray = json.loads(command("random", "even", "--margin=60", "--json", workers=2).stdout)
    here = compare("random", "even", margin=60, **{**options, "out": "here"})
    assert {**on_ray, "run": "here"} == here.summary()


def test_a_withdrawn_bot_ends_the_comparison_without_a_verdict(options, tmp_path):
    write_bot(tmp_path / "dies.py", "import os; os._exit(1)")
    result = command("even", "./dies.py", workers=2)
    assert result.exit_code == 3
    assert re.search("no verdict.*dies forfeited.*ended its process with status 1", result.stdout)


@pytest.mark.parametrize(
    "arguments",
    [
        ["fair", TWIN],
        ["random", "even", "--margin=60", "--maps=short,long"],
        ["fair", "even", "--against=random", "--max-pairs=9"],
        ["fair", "even", "--against=./broken.py"],
    ],
)
def test_a_run_gives_its_comparison_again(options, tmp_path, arguments):
    write_bot(tmp_path / "broken.py", "import os; os.abort()")
    orchestrator.run(["fair", "random", "even"], seeds=2, **options)
    live = json.loads(command(*arguments, "--json").stdout)
    assert orchestrator.load("run").findings().summary() == live


def test_the_verdict_that_is_read_from_the_run_is_the_one_that_ended_the_games(options):
    with opened("random", "even", options, margin=60) as study:
        list(study.play())
    assert study.test.verdict != "undecided"
    found = orchestrator.load("run").findings().summary()
    assert found == study.summary() | {"run": "run", "parting": found["parting"]}
    assert found["parting"]["game_ids"] == [row.game_id for row in study.first_twins]


def test_a_comparison_stays_readable_when_a_tournament_is_played_into_its_run(options):
    verdict = compare("fair", TIMID, **options).sentence()
    words = ["--game=auction", "--bots=fair,even,random", "--seeds=2", "--workers=0", "--out=run"]
    shown = CliRunner().invoke(orchestrate, words).stdout
    assert re.search(r"Ratings from(.|\n)* random (.|\n)*Report: +run/games.html", shown)
    run = orchestrator.load("run")
    assert (run.kind, run.findings().sentence()) == ("compare", verdict)
    assert verdict in orchestrator.write_report(run).read_text()
    assert "random" in Path("run/games.html").read_text()


def test_the_report_opens_with_the_verdict_and_its_evidence(options):
    sentence = command("fair", TWIN).stdout.strip()
    page = Path("run/report.html").read_text()
    Path("run/report.html").unlink()
    assert CliRunner().invoke(orchestrate, ["report", "run"]).exit_code == 0
    assert Path("run/report.html").read_text() == page
    texts = [sentence, "The lead of fair is +0 Elo", "The margin is 10 Elo", "Is fair better?"]
    places = [page.index(text) for text in [*texts, "The evidence over", "games.html"]]
    assert places == sorted(places)
    assert Path("run/games.html").exists()


@pytest.mark.parametrize(("against", "pairs"), [((), 103), (["even"], 208)])
def test_a_refactoring_is_told_as_such_as_soon_as_the_margin_allows(options, against, pairs):
    """A difference of the margin would have shown in so many pairs 19 times in 20."""
    early = compare("fair", TWIN, against, max_pairs=12, **options)
    assert early.test.pairs_to_decide() == pairs - 12
    assert "the lead so far is +0" in str(early)
    assert re.search(r"games. They played every game alike. About \d+ more games", str(early))
    found = compare("fair", TWIN, against, **options)
    assert (found.test.verdict, found.test.pairs) == ("within-margin", pairs)
    assert found.sentence().endswith("They played every game alike.")
    assert (found.summary()["differing_games"], found.summary()["parting"]) == (0, None)


@pytest.mark.parametrize("against", [[], ["--against=even"]])
def test_it_counts_the_games_that_differ_and_names_the_first_tick(options, tmp_path, against):
    write_bot(tmp_path / "old.py", "return 5")
    write_bot(tmp_path / "new.py", "return 6 if len(view.lots) == 4 and view.lots[0] > 7 else 5")
    result = command("./new.py", "./old.py", "--max-pairs=20", "--json", *against)
    found = json.loads(result.stdout)
    seeds = [s for s in range(1, 21) if Random(s).choices(range(1, 11), k=10)[6] > 7]
    assert found["differing_games"] == len(seeds) * (4 if against else 2) > 0
    assert f"They played {found['differing_games']} of the games differently" in found["sentence"]
    assert found["parting"]["tick"] == 7
    assert re.search(f"Tick 7 of new against .* seed {seeds[0]}", result.stderr)


def test_the_first_difference_links_to_its_tick(options):
    words = ["compare", "rush", "rush:workers=20", "--max-pairs=1", "--max-ticks=2500"]
    shown = CliRunner().invoke(orchestrate, [*words, "--workers=0", "--out=run"]).stderr
    page, tick = re.search(r"First difference: .* run/(\S+)#tick=(\d+)", shown).groups()
    assert int(tick) == orchestrator.load("run").findings().parting > 0
    assert Path("run", page).exists()
    assert f"{page}#tick={tick}" in Path("run/report.html").read_text()


def test_a_report_accounts_for_every_game_and_answers_by_its_rule(options):
    orchestrator.run(["fair", "random"], seeds=1, **options)
    found = compare("fair", TIMID, **options)
    page = found.write_report().read_text()
    assert f"fair won all {found.games} of its games" in page
    assert (
        f"and {len(found.run.games) - found.games} more in this run that the verdict does not count"
        in page
    )
    assert "Is fair better?" in page
    assert "Is fair worse?" not in page
