import json
import re

import numpy as np
import pytest

from benchmarks import faulty_bots, planted
from orchestrator.analysis.report import write_report
from orchestrator.explanations.causes import weigh
from orchestrator.explanations.measuring import Measured
from orchestrator.replay.review import Fault, Measure
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.explaining import faults
from tests.replay.conftest import command

ROOT, EFFECT = Fault("root", "{}", 0.1, leads_to=("effect",)), Fault("effect", "{}", 0.1)


def losses(sizes, per_seed=1):
    """A lost game for each row of the sizes of ROOT and EFFECT."""
    return [
        Measured(
            str(n), "m", n // per_seed, "o", 0, [*map(Measure, (ROOT, EFFECT), row, (n, n))], []
        )
        for n, row in enumerate(sizes)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["archers", "economy"])
@pytest.mark.parametrize("cause", planted.PLANTS)
def test_a_planted_cause_comes_first(cause, bot):
    first = weigh(planted.measured(bot, planted.PLANTS[cause][-1], range(12)))[0]
    assert (first.cause, first.is_named) == (cause, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        (faulty_bots.FarmsWhenRich, "population-blocked"),
        (faulty_bots.Saves, "unspent-goods"),
        (faulty_bots.Waits, "stalled-army"),
    ],
)
def test_a_fault_in_the_starter_comes_before_those_that_it_has_anyway(bot, cause):
    first = weigh(planted.measured(bot, None, range(12)))[0]
    assert (first.cause, first.is_named) == (cause, True)


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["economy", "turtle", "archers"])
def test_a_sound_bot_is_given_no_fault(bot):
    causes = weigh(planted.measured(bot, None, range(36)))
    assert causes[0].games >= 10
    assert [cause for cause in causes if cause.is_named] == []


def test_a_marked_root_comes_before_a_greater_effect_but_a_slight_one_does_not():
    root, effect = weigh(losses([(0.2, 0.9)] * 10))
    assert (root.cause, effect.cause, effect.follows) == ("root", "effect", "root")
    assert root.weight > effect.weight
    effect, root = weigh(losses([(0.12, 0.9)] * 10))
    assert (effect.cause, effect.follows, root.is_named) == ("effect", None, True)


def test_whatever_a_fault_leads_to_includes_what_that_leads_to():
    known = {fault.name: fault for fault in vars(faults).values() if isinstance(fault, Fault)}
    assert set(known) == set(planted.PLANTS)
    for fault in known.values():
        assert fault.name not in fault.leads_to
        assert all(set(known[name].leads_to) <= set(fault.leads_to) for name in fault.leads_to)


def test_intervals_cover_the_truth_although_a_seeds_games_are_alike():
    rng, covered = np.random.default_rng(1), 0
    for _ in range(400):
        sizes = np.repeat(rng.normal(0.5, 0.15, 12), 4) + rng.normal(0, 0.02, 48)
        cause = weigh(losses([(size, 0) for size in sizes], per_seed=4))[0]
        covered += cause.low < 0.5 < cause.high
    assert 0.92 < covered / 400 < 0.98


def test_one_observation_has_no_interval_and_names_no_cause():
    cause = weigh(losses([(0.9, 0), (0.8, 0)], per_seed=2))[0]
    assert (cause.low, cause.high, cause.is_named, cause.game_id) == (None, None, False, "0")


def test_the_command_names_the_root_cause_and_a_moment_that_shows_it(gauntlet):
    found = json.loads(command("explain", gauntlet.path, "--bot", "nofarms", "--json").output)
    first = found["causes"][0]
    assert (first["cause"], found["games"]) == ("population-blocked", 12)
    assert first["limit"] < first["low"] < first["size"] < first["high"]
    assert {"idle-production", "unspent-goods"} <= {cause["cause"] for cause in found["others"]}

    slot = int(gauntlet.row(first["game_id"]).bot_b == "nofarms")
    view = Match.load(gauntlet, first["game_id"], first["tick"]).view(slot)
    assert view.pop == view.pop_cap == 10
    assert first["game_id"] in command("explain", gauntlet.path, "--bot", "nofarms").output


def test_a_sample_says_that_it_is_one(gauntlet, monkeypatch):
    assert gauntlet.explain(bot="nofarms").headline == "nofarms lost 12 of its games."
    monkeypatch.setattr("orchestrator.explanations.bot_explanation.MAX_LOSSES", 5)
    headline = gauntlet.explain(bot="nofarms").headline
    assert headline == "In a sample of 5 of the 12 games that nofarms did not win, it lost 5."


def test_a_bot_that_always_won_has_nothing_to_explain(gauntlet):
    found = gauntlet.explain(bot="expert")
    assert found.causes == []
    assert "won every game" in repr(found)
    assert "won every game" in found._repr_html_()


@pytest.mark.slow
def test_crashes_are_a_cause_and_their_text_stays_text(play):
    run = play("crashes,expert", seeds=8)
    first = run.explain(bot="crashes").causes[0]
    assert (first.cause, first.size) == ("forfeits", 0.5)
    game = run.explain(first.game_id)
    assert game.sentences[1] == "crashes failed: KeyError: '<b>plan</b>'"
    assert "<b>" not in game._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "either"),
        (["abc", "--bot", "rush"], "either"),
        (["--bot", "nofarm"], "Did you mean 'nofarms'"),
        (["--bot", "rush", "--timeline"], "one game"),
        (["abc", "--against", "rush"], "of a --bot"),
        (["zzz"], "no game whose id"),
        (["--bot", "rush", "--variant", "A"], "no variants"),
        (["abc", "--variant", "A"], "its own rules"),
    ],
)
def test_mistakes_are_named(gauntlet, arguments, complaint):
    result = command("explain", gauntlet.path, *arguments)
    assert result.exit_code
    assert complaint in result.output


def test_a_drill_is_not_told_as_a_lost_game(play):
    run = play("rush,expert", seeds=1, drill="fight")
    assert "is a drill" in command("explain", run.path, run.games.game_id[0]).output


@pytest.mark.slow
def test_a_game_without_reviews_says_so_and_still_gets_its_report(auction, play):
    run = play("even,fair", game="auction", seeds=2)
    for argument in ("--bot=even", run.games.game_id[0]):
        assert "cannot explain" in command("explain", run.path, argument).output
    assert "did not win" not in write_report(run).read_text()


@pytest.mark.slow
def test_the_report_links_the_worst_account_to_its_moment(gauntlet):
    cause = gauntlet.explain(bot="nofarms").points[0]
    page = write_report(gauntlet).read_text()
    assert re.search(r"<li>population-blocked: the population cap stopped", page)
    assert f'href="replays/{cause.game_id}.html#tick={cause.tick}"' in page
    assert (gauntlet.path / "replays" / f"{cause.game_id}.html").exists()


@pytest.mark.slow
def test_a_bot_that_forfeits_on_its_only_seed_is_told_so(play):
    found = play("crashes,expert", seeds=1).explain(bot="crashes")
    assert found.causes == []
    assert found.sentences[1].startswith("forfeits: it crashed or hung in 100% of these games")
