import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.studies.balancing import measures
from orchestrator.studies.balancing.notes import Notes
from orchestrator.studies.balancing.tallies import Tallies
from orchestrator.studies.balancing.variants import combinations_of, conditions_of
from orchestrator.tinyhold.game import GAME
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.options import make_conditions

BONUS = "units.spearman.bonusDamage.archer"
BALANCE = "balance --set purse=1000,300 --seeds 20 --bots random,random,fair:zeal=0.7"


def rules_of(*changes):
    found = conditions_of(GAME, make_conditions(GAME), combinations_of(changes))
    return {name: json.loads(conditions.rules) for name, conditions in found.items()}


def bonuses(*changes):
    return [rules["units"]["spearman"]["bonusDamage"] for rules in rules_of(*changes).values()]


@pytest.mark.parametrize("text", [f"{BONUS}=6,9", f" {BONUS.upper()} = 6, 9,", f"{BONUS}=6,9,6"])
def test_each_value_is_a_variant(text):
    assert [bonus["archer"] for bonus in bonuses(text)] == [6, 9]


def test_a_lone_variant_is_compared_with_the_current_rules():
    before, after = bonuses("units.spearman.bonusDamage.warrior=5")
    assert after == before | {"warrior": 5}


def test_several_rules_give_every_combination():
    variants = rules_of("start.gold=1,2", "start.wood=3,4")
    starts = [(rules["start"]["gold"], rules["start"]["wood"]) for rules in variants.values()]
    assert starts == [(1, 3), (1, 4), (2, 3), (2, 4)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ("units.spearmen.maxHp=1,2", "Did you mean 'spearman'?"),
        ("units.spearman.maxHpp=1,2", "did you mean maxHp"),
        ("units.spearman.bonusDamage.archr=1,2", "did you mean archer"),
        ("unit=1,2", "Did you mean 'units'?"),
        ("start.gold.x=1", "start.gold has no parts"),
        ("start.gold=-1,2", "start.gold must be"),
        ("start.gold=many", "Cannot read --set"),
        ("start.gold", "Cannot read --set"),
        (f"start.gold={'[' * 400}{']' * 400}", "nested"),
        ("start.gold=1 --set START.gold=2", "set twice"),
        (f"{BONUS}=13", "the rules as they are"),
        ("start.gold=1,2,3,4,5,6 --set start.wood=1,2,3,4,5,6", "36 variants"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_is_named_before_anything_is_made(command, changes, cause):
    assert cause in command(f"balance --set {changes}", game="tinyhold", status=1).stderr
    assert not Path("run").exists()


@pytest.mark.slow
def test_the_figures_are_those_of_the_tables(tmp_path):
    found = orchestrator.balance(
        {BONUS: [0, 30]}, bots="spears,archers", seeds=10, max_ticks=7000, workers=0, out=tmp_path
    )
    table, run = found.table.set_index(["measure", "item", "variant"]).sort_index(), found.run
    for variant in found.variants:
        games = run.games[run.games["game_id"].isin(run.rated_games(variant)["game_id"])]
        assert sorted(games["seed"]) == sorted([*range(1, 11)] * 2)
        assert games["rules_hash"].nunique() == 1
        samples = run.timeline[run.timeline["game_id"].isin(games["game_id"])]
        values = table["value"].xs(variant, level="variant")
        assert values["units", "spearman"] == pytest.approx(samples["spearman"].mean())
        assert values["length", "mean"] == pytest.approx(games["ticks"].mean() * 0.033)
        assert values["nash"].sum() == pytest.approx(1, abs=0.01)
    fights = table.loc["fight"].xs(f"{BONUS}=30", level="variant")
    assert fights["change_low"]["spearman against archer"] > 0
    assert fights["change"]["warrior against archer"] == 0
    matrix = found.fights[f"{BONUS}=30"]
    assert matrix["spearman"]["archer"] == pytest.approx(
        1 - fights["value"]["spearman against archer"]
    )
    assert "Fights of equal cost under B" in found._repr_html_()
    micro = table["value"]["micro-fight", "spearman against archer"]
    assert micro[f"{BONUS}=0"] == pytest.approx(
        found.micro_fights[f"{BONUS}=0"]["archer"]["spearman"]
    )
    assert "Fights of equal cost with micro under B" in found._repr_html_()

    # Earlier releases stored no fights with micro.
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    del manifest["study"]["notes"]["micro_fights"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    earlier = orchestrator.load(tmp_path).findings()
    assert earlier.table.equals(
        found.table[found.table["measure"] != "micro-fight"].reset_index(drop=True)
    )
    assert "with micro" not in earlier.write_report().read_text()


@pytest.mark.slow
def test_a_game_without_fights_and_the_other_commands(command):
    shown = command(BALANCE).stdout
    assert "Nash" in shown
    assert "Fight" not in shown
    found = json.loads(command(f"{BALANCE} --json").stdout)
    assert (found["variants"], found["games"]) == (["purse=1000", "purse=300"], 240)
    assert "B: purse=300" in command("ratings run", status=1).stderr
    for letter, variant in zip("AB", found["variants"], strict=True):
        rated = json.loads(command(f"ratings run --json --variant {letter}").stdout)
        rows = [r for r in found["table"] if (r["measure"], r["variant"]) == ("elo", variant)]
        elo = {row["item"]: row["value"] for row in rows}
        assert elo == pytest.approx({row["bot"]: row["elo"] for row in rated}, abs=1)
    page = Path("run/report.html").read_text()
    command("report run")
    assert Path("run/report.html").read_text() == page
    assert "240 of 240" in command("verify run").stdout
    run = orchestrator.load("run")
    assert run.ratings("purse=300").total_games == 120
    with pytest.raises(ArenaError, match="never rated together"):
        run.ratings()
    assert "purse=300" in run._repr_html_()
    assert "belongs to `orchestrate balance`" in command("tune fair", status=1).stderr


@pytest.mark.slow
def test_an_interrupted_run_compares_whole_seeds_and_resumes(command, monkeypatch):
    whole = json.loads(command(f"{BALANCE} --json --out whole").stdout)
    monkeypatch.setattr(Arena, "_batch_size", lambda *_: 1)
    accept = Arena._accept

    def interrupted(arena, *batch):
        if len(arena) == 12 * 3 + 7:
            raise KeyboardInterrupt
        return accept(arena, *batch)

    with monkeypatch.context() as patch:
        patch.setattr(Arena, "_accept", interrupted)
        command(BALANCE, status=130)
    partial = orchestrator.load("run").findings()
    assert partial.summary()["games"] == 36
    assert partial.table["change_low"].isna().all()
    assert "unfinished" in repr(partial)
    partial.write_report()
    assert json.loads(command(f"{BALANCE} --json").stdout) == whole | {"run": "run"}


@pytest.mark.slow
def test_a_bot_that_never_scores_gets_no_rating_and_names_stay_text(options):
    variants = {"<b>$a_$": {"purse": 900}, "rich": {"purse": 5000}, "poor": {"purse": 500}}
    found = orchestrator.balance(variants=variants, bots="fair,even,fair:zeal=0", **options)
    assert set(found.table.query("measure == 'elo'")["item"]) == {"fair", "even"}
    assert "fair:zeal=0.0 without a measured Elo" in repr(found)
    assert "<b>" not in found._repr_html_()


def test_intervals_cover_the_true_change_and_use_the_pairing_of_seeds(monkeypatch):
    monkeypatch.undo()
    rng, covered, widths = np.random.default_rng(1), 0, []
    for _ in range(300):
        ticks = rng.normal(1000, 300, 15) + rng.normal([[0], [20]], 10, (2, 15))
        means = ticks @ measures._resamples(15).T / 15
        _, low, high = measures._estimate(means[1] - means[0], 15)
        covered += low <= 20 <= high
        widths.append(high - low)
    assert 0.91 <= covered / 300 <= 0.98
    assert max(widths) < 40


def test_the_mixture_follows_a_circle_that_a_rule_breaks():
    circle = np.array([[0, 1.5, 0.5], [0.5, 0, 1.5], [1.5, 0.5, 0]])
    broken = np.array([[0, 1.5, 1.5], [0.5, 0, 1.5], [0.5, 0.5, 0]])
    points, ones = np.array([[circle] * 3, [broken] * 3]), np.ones((2, 3))
    units = np.zeros((2, 3, len(GAME.unit_metrics)))
    results = pd.DataFrame(
        {"variant": variant, "seed": 0, "a": a, "b": b, "score_a": score}
        for variant, table in enumerate([circle, broken])
        for a, b in permutations(range(3), 2)
        for score in (0.5, table[a, b] - 0.5)
    )
    tallies = Tallies(["rock", "scissors", "paper"], 3, points, *[ones] * 5, units, results)
    table = measures.measure(tallies, Notes({"before": [], "after": []}), GAME)
    shares = table.query("measure == 'nash'").pivot(index="variant", columns="item", values="value")
    assert list(shares.loc["before"]) == pytest.approx([1 / 3] * 3, abs=0.01)
    assert shares["rock"]["after"] == pytest.approx(1, abs=0.01)
