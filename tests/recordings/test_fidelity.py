import gzip
import json
from random import Random

import pytest

from orchestrator.tinyhold import Match, load_rules
from orchestrator.tinyhold.recordings.fidelity.report import Fidelity
from tests.recordings.exercise import ROUND, staged
from tests.recordings.support import host
from tests.recordings.test_playback import invoke

# Below their ranges, the last two give the same game over a span of more than 10%.
RANGES = {
    "mineGold": (2000, 5000),
    "treeWood": (70, 200),
    "queueLimit": (2, 5),
    "refundPercent": (40, 90),
    "siteHpPercent": (15, 60),
    "minDamage": (2, 5),
    "chaseTicks": (80, 200),
    "postLeash": (2400, 3600),
}


def exercised(folder, rules=None, games=3, told=None, every=4):
    """`told` is the catalog that the game claims to play by."""
    for seed in range(games):
        match, script = staged(seed, rules)
        host(folder, match, 4 * ROUND, script, every=every, catalog=told and dict(told))
    return folder


def named(found, verdict):
    return {row.name for row in found.behaviour + found.numbers if row.verdict == verdict}


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_hidden_numbers_are_recovered_from_three_games(tmp_path, seed):
    random = Random(seed)
    hidden = {name: random.randrange(*span) for name, span in RANGES.items()}
    folder, out = exercised(tmp_path / "games", {"arena": hidden}), tmp_path / "out"
    output = invoke("fidelity", folder, "--out", out).output
    [fitted] = out.glob("rules-*.json")
    assert f"--rules {fitted}" in output
    assert load_rules(fitted)["arena"] == pytest.approx(load_rules()["arena"] | hidden, rel=0.05)
    assert named(Fidelity(folder, fitted), "differs") == set()
    report = (out / "report.txt").read_text()
    assert "postLeash" in report
    assert not any(word in report for word in ("secret", "a-map", tmp_path.name, ".jsonl"))


@pytest.mark.slow
@pytest.mark.parametrize("every", [4, 8])
def test_there_is_no_alarm_when_nothing_was_changed(tmp_path, every):
    found = Fidelity(exercised(tmp_path, every=every))
    assert named(found, "not seen") == {"maxBuildings"}
    assert len(named(found, "agrees")) == len(found.behaviour + found.numbers) - 1
    assert found.fitted_rules() is None


@pytest.mark.slow
def test_ordinary_games_raise_no_alarm(tmp_path):
    for seed, bots in enumerate([["expert", "archers"], ["master", "spears"], ["turtle", "rush"]]):
        host(tmp_path, Match("random-open-40", seed, bots=bots), 5000)
    found = Fidelity(tmp_path)
    assert named(found, "differs") == set()
    assert len(named(found, "agrees")) >= 12


@pytest.mark.slow
def test_behaviour_that_differs_from_the_catalog_is_found(tmp_path):
    """The game claims the default numbers, and plays by others."""
    rules = {
        "units": {"warrior": {"speed": 18}, "archer": {"attack": {"range": 850}}},
        "resources": {"goldmine": {"cycleTicks": 90}, "tree": {"perCycle": 15}},
        "placement": {"maxBuilders": 1},
        "buildings": {"farm": {"repairCost": {"gold": 60}}},
    }
    differing = named(Fidelity(exercised(tmp_path, rules, told=load_rules())), "differs")
    for words in (
        "walk in a group",
        "of a shot",
        "to a mine",
        "load",
        "Two builders",
        "price of repair",
    ):
        assert any(words in name for name in differing), words
    assert not any("One builder" in name or "spread" in name for name in differing)


def test_a_building_may_fall_just_after_an_order_to_train(tmp_path):
    match = Match("blank")
    match.set_resources(0, 1000, 1000)
    barracks = match.place("barracks", 0, (20, 20))

    def script(match):
        if match.tick <= 8:
            yield 0, {"kind": "train", "building": barracks, "what": "warrior"}
        if match.tick == 8:
            match.remove(barracks)

    assert named(Fidelity(host(tmp_path, match, 40, script)), "differs") == set()


@pytest.mark.slow
def test_a_broken_file_is_left_out_and_an_empty_folder_is_refused(tmp_path, lost):
    assert "no recordings" in invoke("fidelity", tmp_path).output
    (tmp_path / "broken.jsonl.gz").write_text("words")
    result = invoke("fidelity", tmp_path, lost, lost, "--json", "--out", tmp_path / "out")
    assert json.loads(result.stdout)["games"] == 1
    assert "broken.jsonl.gz: `serve` did not write this file" in result.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["report.txt"]


def renumbered(value, key=""):
    """As another program might send it, with other ids and slots, and unknown fields."""
    if isinstance(value, dict):
        news = {"news": 0.5} if "uid" in value else {}
        return {name: renumbered(item, name) for name, item in value.items()} | news
    if isinstance(value, list):
        return [renumbered(item, key) for item in value]
    if isinstance(value, int) and key in ("id", "target", "building", "removed", "units"):
        return 90_000 - 7 * value
    return value + 3 if key in ("slot", "owner", "team") else value


def test_the_game_s_own_numbering_changes_nothing(tmp_path):
    match, script = staged(0, None)
    ours, theirs = host(tmp_path, match, ROUND, script), tmp_path / "theirs.jsonl"
    lines = gzip.decompress(ours.read_bytes()).splitlines()
    theirs.write_text("".join(json.dumps(renumbered(json.loads(line))) + "\n" for line in lines))
    expected, found = Fidelity(ours), Fidelity(theirs)
    assert "queueLimit" in named(found, "agrees")
    assert found.numbers == expected.numbers
    assert named(found, "agrees") == named(expected, "agrees")
