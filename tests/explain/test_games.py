import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import orchestrator
from benchmarks import planted
from core_ext.tinyhold.chronicle import Chronicle
from orchestrator.replay.review import Battle
from orchestrator.replay.story import deciding_battle
from orchestrator.text import clock
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.explaining.ledger import KINDS
from orchestrator.tinyhold.explaining.review import Review
from tests.replay.conftest import command

FIXTURES = Path(__file__).parents[1] / "fixtures"


def ledger_of(run, game_id):
    return run.game.review(run.setup(game_id), run.commands(game_id), run.row(game_id).ticks).ledger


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
            assert count["worth"] == match.worth(slot)


def test_the_timeline_is_what_the_bots_saw(peers):
    game_id = peers.games.game_id[0]
    rows = json.loads(command("explain", peers.path, game_id, "--timeline", "--json").output)
    match = Match.load(peers, game_id)
    for row in rows["timeline"]:
        view = match.step(row["tick"] - match.tick).view(row["side"])
        work = Counter(pawn.gathering for pawn in view.own("pawn"))
        assert (row["on_gold"], row["on_wood"]) == (work["goldmine"], work["tree"])
        assert (row["gold"], row["population"], row["cap"]) == (view.gold, view.pop, view.pop_cap)
        assert +Counter(row["army"]) == Counter(soldier.type for soldier in view.own("army"))
        assert row["buildings"]["farm"] == sum(farm.built for farm in view.own("farm"))
        assert bool(row["army_at"]) == bool(view.count("army"))
    assert match.tick == peers.row(game_id).ticks
    shown = command("explain", peers.path, game_id, "--timeline").output
    assert "Their army over time" in shown
    assert "over time" not in command("explain", peers.path, game_id).output


def test_a_staged_battle_has_its_place_forces_losses_and_absent_soldiers():
    match = Match("blank-64")
    spears = [match.place("spearman", 0, (30, 26 + n)) for n in range(4)]
    for n in range(9):
        match.place("warrior", 1, (34, 24 + n))
    for n in range(3):
        match.place("archer", 0, (10, 27 + n))
    match.view(0).attack_move(spears, (34, 28))
    (battle,) = Review(Chronicle(match.engine, surveys=True).play(900), planted.RULES).battles()
    assert battle.forces == ({"spearman": 4}, {"warrior": 9})
    assert (battle.losses[0], battle.cost[0], battle.home) == ({"spearman": 4}, 320, None)
    assert abs(battle.tile[0] - 32) + abs(battle.tile[1] - 28) < 5
    assert battle.told[0].partition(" tiles away. It lost 4 spearmen (worth 320)")[0] in [
        f"its 4 spearmen met the enemy's 9 warriors, while 3 more of its own soldiers stood {tiles}"
        for tiles in (21, 22, 23)
    ]
    assert battle.told[1].startswith("its 9 warriors met the enemy's 4 spearmen. It lost")


def test_absent_towers_are_not_told_as_soldiers_and_a_long_battle_says_how_long():
    match = Match("blank-64")
    for n in range(3):
        match.place("tower", 0, (2, 30 + 4 * n))
    match.place("archer", 0, (4, 20))
    for n in range(10):
        match.place("farm", 0, (40, 10 + 2 * n))
    raiders = [match.place("warrior", 1, (43, 10 + n)) for n in range(5)]
    match.view(1).attack_move(raiders, (43, 40), sweep=True)
    review = Review(Chronicle(match.engine, surveys=True).play(2000), planted.RULES)
    battle = review.battles()[0]
    told = {account.name: account.told for account in review.reckoning(0, battle).accounts}
    assert " stood mostly in towers 4" in told["elsewhere"]
    assert f". Over the next {clock((battle.end - battle.tick) * 0.033)} it lost" in battle.told[0]


def test_battles_hold_every_loss_and_begin_at_the_tick_before_a_death(peers):
    for game_id, deaths in peers.events().query("event == 'died'").groupby("game_id"):
        found = json.loads(command("explain", peers.path, game_id[:8], "--json").output)
        for side in (0, 1):
            lost = sum((Counter(battle["losses"][side]) for battle in found["battles"]), Counter())
            assert lost == Counter(deaths.type[deaths.slot == side])
        places = set(zip(deaths.tick - 1, deaths.tx, deaths.ty, strict=True))
        assert {(battle["tick"], *battle["tile"]) for battle in found["battles"]} <= places
        assert found["turning_points"]
        assert all(point in found["battles"] for point in found["turning_points"])
        assert found["lead"]["a"] == [-lead for lead in found["lead"]["b"]]


@pytest.mark.parametrize("played", ["peers", "gauntlet", "duels"])
def test_a_game_is_lost_at_a_defeat_from_which_it_never_recovered(request, played):
    run = request.getfixturevalue(played)
    for game in map(run.explain, run.games.game_id[run.games.score_a != 0.5][:8]):
        side, battle = game.side, game.story.deciding
        assert game.sentences[1].startswith(
            f"Lost at {clock(battle.tick * run.game.tick_seconds)},"
        )
        assert battle.told[side] in " ".join(game.sentences)
        assert battle in game.turning_points
        before = battle.worth[side] - battle.worth[1 - side]
        assert game.lead[side][game.ticks >= battle.end].max() < before
        assert game.lead[side][-1] < 0


@pytest.mark.parametrize(
    ("cost", "recovers_to", "deciding"), [(150, -1, 0), (149, -1, 1), (150, 0, 1)]
)
def test_the_deciding_battle_is_the_first_that_cost_a_tenth_for_good(cost, recovers_to, deciding):
    battles = [
        Battle(tick, tick + 1, (0, 0), None, (1000, 1000), (), (), (lost, 50), ())
        for tick, lost in ((0, cost), (2, 900))
    ]
    lead = np.array([0, -100, recovers_to, -900])
    assert deciding_battle(battles, np.arange(4), lead, 0) is battles[deciding]
    assert deciding_battle(battles, np.arange(4), lead, 1) is None


def test_a_page_has_the_same_story_and_orders_from_its_one_replay(peers, monkeypatch):
    game_id = peers.games.game_id[0]
    story, orders = peers.explain(game_id).story, peers.orders([game_id])
    for method in ("review", "facts"):
        monkeypatch.setattr(type(peers.game), method, lambda *_: pytest.fail("a second replay"))
    replay = peers.replay(game_id)
    assert replay.story == story
    assert replay.given == orders[["tick", "slot", "command", "fate"]].to_dict("list")


def test_the_figure_shows_the_lead_of_the_side_in_its_heading(gauntlet):
    game = gauntlet.explain(gauntlet.games.query("bot_b == 'nofarms'").game_id.iloc[0])
    [(_, figure)] = game.figures()
    assert figure.get_label() == "The lead of nofarms"
    assert figure.axes[0].lines[0].get_ydata()[-1] == game.lead[1][-1] < 0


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


def test_tuxanci_deaths_in_a_row_are_one_turning_point_with_all_their_weapons(duels):
    game = duels.explain(duels.games.query("bot_a == 'random'").game_id.iloc[0])
    streak = max(game.turning_points, key=lambda point: point.cost[0])
    deaths = duels.events(game.row.game_id).query(
        f"slot == 0 and {streak.tick} < tick <= {streak.end}"
    )
    [(weapon, number)] = Counter(deaths.killer_type).most_common(1)
    assert len(deaths) > number > 1
    assert streak.told[0].startswith(
        f"it died {len(deaths)} times in a row ({number} by the enemy's {weapon}"
    )
    assert (game.accounts, game.lead[0][-1]) == (
        [],
        -np.diff(duels.rows("players", game.row.game_id)["points"]).item(),
    )
