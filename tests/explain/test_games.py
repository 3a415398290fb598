import json
import re
import shutil
from collections import Counter
from itertools import permutations
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import betabinom

import orchestrator
from benchmarks import fit_chance, planted
from benchmarks.groups.explain import judge
from benchmarks.lineup import SERIOUS_BOTS
from core_ext.tinyhold.names import UNIT_NAMES
from core_ext.tinyhold.survey import survey
from orchestrator.replay.story import SWING, SWING_SECONDS, story_of, swings
from orchestrator.report.wording import clock
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.explaining.battles import find_battles
from orchestrator.tinyhold.explaining.chance import chance_of, features_of, fitted_network
from orchestrator.tinyhold.explaining.ledger import KINDS, Ledger
from orchestrator.tinyhold.explaining.review import Review
from orchestrator.tuxanci.review import race
from tests.replay.conftest import command

FIXTURES = Path(__file__).parents[1] / "fixtures"


def ledger_of(run, game_id):
    return Review(run.setup(game_id), run.commands(game_id), run.row(game_id).ticks).ledger


def test_counts_are_what_the_bots_saw(peers):
    game_id = peers.games.game_id[0]
    match = Match.load(peers, game_id)
    for teams in ledger_of(peers, game_id).counts[::20]:
        match.step(int(teams["tick"][0]) - match.tick)
        for slot, count in enumerate(teams):
            view = match.view(slot)
            finished = [*view.own("unit"), *(b for b in view.own("building") if b.built)]
            assert +Counter(dict(zip(KINDS, count["number"], strict=True))) == Counter(
                entity.type for entity in finished
            )
            assert count["health"].sum() == sum(entity.hp for entity in finished)
            assert (count["gold"], count["wood"]) == (view.gold, view.wood)


def test_a_staged_battle_has_its_place_forces_losses_and_absent_soldiers():
    match = Match("blank-64")
    spears = [match.place("spearman", 0, (30, 26 + n)) for n in range(4)]
    for n in range(9):
        match.place("warrior", 1, (34, 24 + n))
    for n in range(3):
        match.place("archer", 0, (12, 27 + n))
    match.view(0).attack_move(spears, (34, 28))
    ledger = Ledger(*survey(match.engine, 900), planted.RULES, 1)
    (battle,) = find_battles(ledger, ledger.deaths)
    assert battle.forces == ({"spearman": 4}, {"warrior": 9})
    assert (battle.losses[0], battle.cost[0], battle.home) == ({"spearman": 4}, 320, None)
    assert abs(battle.tile[0] - 32) + abs(battle.tile[1] - 28) < 5
    assert battle.told[0] in [
        f"4 spearmen met 9 warriors while 3 more stood {tiles} tiles away" for tiles in (19, 20, 21)
    ]
    assert battle.told[1] == "9 warriors met 4 spearmen"


def test_battles_hold_every_loss_and_the_curve_ends_in_the_result(peers):
    for game_id in peers.games.game_id:
        found = json.loads(command("explain", peers.path, game_id[:8], "--json").output)
        end = Match.load(peers, game_id, peers.row(game_id).ticks)
        for side, seat in enumerate(peers.rows("players", game_id).to_pylist()):
            lost = sum((Counter(battle["losses"][side]) for battle in found["battles"]), Counter())
            units = sum(lost[kind] for kind in UNIT_NAMES)
            assert units == 4 + seat["trained"] - len(end.view(side).own("unit"))
            assert lost.total() <= seat["lost"]  # which also counts sites
        a, b = np.array(found["chance"]["a"]), np.array(found["chance"]["b"])
        assert (a[0], a[-1]) == (pytest.approx(0.5, abs=0.01), found["score_a"])
        assert a + b == pytest.approx(1)
        assert found["turning_points"]


@pytest.mark.parametrize("played", ["peers", "gauntlet", "duels"])
def test_a_game_is_lost_at_a_listed_defeat_from_which_it_never_recovered(request, played):
    run = request.getfixturevalue(played)
    for game in map(run.explain, run.games.game_id[run.games.score_a != 0.5][:8]):
        side, named = game.side, re.fullmatch(r"Lost at (\S+): (.*)\.", game.sentences[1])
        *_, battle = (
            battle
            for battle in game.battles
            if (clock(battle.tick * run.game.tick_seconds), battle.told[side]) == named.groups()
        )
        assert battle.cost[side] > battle.cost[1 - side]
        assert game.chance[side][game.ticks >= battle.end].max() < 0.4


def test_the_chance_is_fair_to_both_sides_and_blind_to_the_future(peers):
    ledger = ledger_of(peers, peers.games.game_id[0])
    features, network = features_of(ledger), fitted_network()
    assert network.chance(features) + network.chance(features[:, ::-1]) == pytest.approx(1)
    half = len(ledger.ticks) * 3 // 4
    deaths = ledger.deaths[ledger.deaths["count"] < half]
    so_far = Ledger(ledger.counts[:half], deaths, planted.RULES, 1)
    assert chance_of(so_far) == pytest.approx(chance_of(ledger)[:half])


@pytest.mark.slow
def test_the_brier_score_on_unseen_seeds():
    pairs = [*permutations(SERIOUS_BOTS, 2)] * 8
    brier, _ = judge(planted.play(pair, 10**9 + n) for n, pair in enumerate(pairs))
    assert brier <= 0.1


@pytest.mark.slow
def test_the_fit_finds_a_known_rule():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(30_000, 2, 3))
    truth = 1 / (1 + np.exp(2 * (np.abs(features[:, 1, 0]) - np.abs(features[:, 0, 0]))))
    network = fit_chance.fit(features, (rng.random(len(truth)) < truth).astype(float))
    assert np.abs(network.chance(features) - truth).mean() < 0.04


def test_turning_points_are_large_short_and_apart():
    rng = np.random.default_rng(3)
    seconds = np.arange(300.0)
    for _ in range(50):
        chance = 0.5 + 0.5 * np.tanh(rng.normal(0, 0.08, 300).cumsum())
        found = sorted(swings(seconds, chance))
        assert all(abs(chance[b] - chance[a]) >= SWING and b - a <= SWING_SECONDS for a, b in found)
        assert np.all(np.diff(np.ravel(found)) >= 0)
    assert list(swings(seconds, np.where(seconds > 100, 0.2, 0.5))) == [(100, 101)]
    assert list(swings(seconds, np.linspace(0.5, 1, 300))) == []


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        (np.repeat([0.5, 0.8, 0.5, 0.2, 0.3], 60), [(119, 0), (179, 0)]),
        (np.repeat([0.5, 0.25, 0.05], [20, 100, 180]), [(119, 0)]),
    ],
)
def test_a_swing_without_a_fight_counts_only_after_the_opening_and_if_it_lasts(curve, expected):
    review = SimpleNamespace(
        chance=lambda: (np.arange(300), curve),
        battles=lambda tick, end: [],
        standing=lambda tick, side: "it had less",
        battle_word="battle",
    )
    story = story_of(review, SimpleNamespace(ticks=299, outcome="tick-limit", score_a=0), 1)
    assert [(point.tick, point.against) for point in story.turning_points] == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"teams": True},
        {"online": True},
        {"max_ticks": 1},
        {"max_ticks": 45},
        {"rules": {"start": {"pawns": 0}, "units": {"archer": {"cost": {"gold": 0, "wood": 0}}}}},
        {"rules": {"start": {"gold": 60000, "wood": 60000, "popCapMax": 200}}},
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_other_conditions_give_finite_numbers(play, tmp_path, options):
    if "rules" in options:
        (tmp_path / "rules.json").write_text(json.dumps(options["rules"]))
        options = {"rules": tmp_path / "rules.json", "max_ticks": 6000}
    run = play("rush,archers", seeds=1, maps="random-open-48", **options)
    for found in (run.explain(run.games.game_id[0]), run.explain(bot="rush")):
        json.dumps(found.summary(), allow_nan=False)
        assert found.sentences[0] in repr(found)


@pytest.mark.slow
def test_a_team_is_blamed_as_a_whole(play):
    run = play("nofarms,rush", seeds=3, teams=True)
    assert run.explain(bot="nofarms").causes[0].cause == "population-blocked"
    assert ledger_of(run, run.games.game_id[0]).counts["number"][0, :, 0].tolist() == [8, 8]


@pytest.mark.parametrize("kind", ["", "-online", "-tuned", "-kinds"])
def test_runs_of_the_first_release_are_explained(kind, tmp_path):
    run = orchestrator.load(shutil.copytree(FIXTURES / f"format-1{kind}", tmp_path / "run"))
    for game in run.games[:8].itertuples():
        assert run.explain(game.game_id).ticks[-1] == game.ticks
    bot = run.rated_games().bot_a.iloc[0]
    assert bot in run.explain(bot=bot).sentences[0]


def test_explanations_show_their_figures_in_a_notebook(gauntlet):
    for found in (gauntlet.explain(gauntlet.games.game_id[0]), gauntlet.explain(bot="nofarms")):
        page = found._repr_html_()
        assert page.count("data:image/svg+xml") == 1
        assert "population-blocked" in page


def test_tuxanci_kills_agree_with_the_totals_and_name_every_weapon(duels):
    weapons = Counter()
    for game_id in duels.games.game_id:
        found, seats = duels.explain(game_id), duels.rows("players", game_id).to_pylist()
        for side, seat in enumerate(seats):
            deaths = [kill for kill in found.battles if kill.losses[side]]
            suicides = [kill for kill in deaths if kill.forces[side]]
            assert (len(deaths), len(suicides)) == (seat["deaths"], seat["suicides"])
            assert found.measures[side][0].amount == seat["suicides"]
            weapons.update(gun for kill in deaths for force in kill.forces for gun in force)
    assert set(weapons) == {
        *("pistol", "dual pistol", "scatter gun", "tommy gun", "laser", "mine", "bombball")
    }
    assert duels.explain(bot="random").causes[0].cause == "outshot"


@pytest.mark.parametrize(
    ("needs", "skills"), [([1, 1], [2, 2]), ([3, 8], [9, 4]), ([10, 2], [2, 10])]
)
def test_the_race_to_the_score_limit_is_beta_binomial(needs, skills):
    assert race(needs, skills) == pytest.approx(betabinom.sf(needs[0] - 1, sum(needs) - 1, *skills))
