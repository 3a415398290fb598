import gzip
import json

import numpy as np
import pytest
from click.testing import CliRunner

import orchestrator
from core_ext.tinyhold.chronicle import Chronicle
from orchestrator.cli import orchestrate
from orchestrator.errors import ArenaError
from orchestrator.replay.tracks import columns_of
from orchestrator.tinyhold import DrillMatch, Match
from orchestrator.tinyhold.playback.recording import Recording
from orchestrator.tinyhold.recordings.playhead import Playhead
from tests.recordings.conftest import GAME
from tests.recordings.support import host


def invoke(*arguments):
    return CliRunner().invoke(orchestrate, list(map(str, arguments)), catch_exceptions=False)


def test_the_film_is_that_of_the_simulated_game(lost):
    replay = Recording(lost).replay()
    watched = Match(**GAME).watch().film
    assert (replay.sides, replay.verdict) == (("human", "my-secret-bot"), "human wins")
    assert replay.film.readings == watched.readings
    ours, theirs = columns_of(replay.film), columns_of(watched)
    assert set(ours["look"]) == set(theirs["look"])
    assert len(ours["look"]) == pytest.approx(len(theirs["look"]), rel=0.02)


def test_the_survey_is_that_of_the_simulated_game(lost):
    match, playhead = Match(**GAME).play(), Playhead(Recording(lost))
    again = Match(GAME["map"], GAME["seed"]).engine
    again.load_record(0, match.engine.record(0))
    followed = Chronicle(playhead.engine, surveys=True).follow(playhead.roll())
    true = Chronicle(again, surveys=True).play(match.tick)
    counts, true_counts, fields = followed.counts(), true.counts(), ["team", "type", "battle"]
    assert followed.moments()[fields].tolist() == true.moments()[fields].tolist() != []
    events, true_events = Recording(lost).events(), true.events()
    assert sorted(zip(events.tick, events.uid, strict=True)) == sorted(
        (min(tick + -tick % 4, match.tick), uid)
        for tick, uid in true_events[["tick", "uid"]].tolist()
    )
    trained = events[events.event == "trained"].set_index("uid").tx
    assert all(
        abs(trained.get(uid, tx) - tx) <= 1
        for _, uid, tx in true_events[true_events["what"] == 2][["what", "uid", "tx"]].tolist()
    )
    found = Recording(lost).explain()
    assert sum(part.amount for part in found.accounts) == found.force < 0
    for field in ("tick", "number", "health", "coming", "gold", "gathered", "pop", "on_wood"):
        assert np.array_equal(counts[field][:-2:2], true_counts[field][: len(counts) - 2 : 2]), (
            field
        )


def test_a_recording_has_the_bots_orders_with_their_fates_and_its_surrender(tmp_path):
    def script(match):
        view = match.view(1)
        pawns, (x, y) = [pawn.id for pawn in view.own("pawn")], view.find_site("farm", view.home)
        build = {"kind": "build", "units": pawns[:1], "what": "farm", "at": {"tx": x, "ty": y}}
        given = {8: [build, {"kind": "stop", "units": pawns}, {"kind": "stop", "units": [9**9]}]}
        given[40] = [{"kind": "surrender"}]
        return [(1, order) for order in given.get(match.tick, ())]

    recording = Recording(host(tmp_path, Match("random-open-32"), 100, script, slot=1))
    assert recording.orders()[["tick", "bot", "kind", "fate"]].to_numpy().tolist() == [
        [8, "my-secret-bot", "build", "replaced"],
        [8, "my-secret-bot", "stop", "carried out"],
        [8, "my-secret-bot", "stop", "dropped: unknown-entity"],
        [40, "my-secret-bot", "surrender", "carried out"],
    ]
    assert recording.events().event.tolist() == ["began"]
    assert recording.explain().sentences[1].startswith("Gave up at 0:01. It had 4 pawns, 380 gold")


def test_the_commands_take_a_recording(lost, tmp_path):
    explained = invoke("explain", lost).output
    assert "my-secret-bot, idle-workers" in explained
    assert f"orchestrate replay {lost} --open" in explained
    assert json.loads(invoke("explain", lost, "--json").output)["score_a"] == 1
    page = lost.with_name(lost.name.replace(".jsonl.gz", ".html"))
    assert invoke("replay", lost).output == f"{page}\n"
    assert "human wins" in page.read_text()
    invoke("replay", lost, "--out", tmp_path / "a.png", "--at", 400)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("deltas", [False, True])
def test_a_match_takes_over_what_the_snapshot_showed(tmp_path, deltas):
    path = host(tmp_path, Match(**GAME), 1000, deltas=deltas)
    match = Recording(path).match(802, bots=["rush", "idle"])
    assert match.snapshot() == Match(**GAME).step(800).snapshot()
    assert match.play().winner == 0
    with pytest.raises(ArenaError, match=r"no tick 2000\. The last before it is 1000"):
        Recording(path).match(2000)


def test_a_recorded_moment_is_a_drill(lost, tmp_path):
    drill = f"{lost}:tick=1200,ticks=200,opponent=rush"
    match = DrillMatch(drill)
    assert (match.tick, match.side) == (1200, 1)
    assert [type(bot).__name__ for bot in match.bots] == ["Rush", "NoneType"]
    run = orchestrator.run(["idle", "economy"], drill=drill, seeds=2, workers=0, out=tmp_path / "r")
    assert set(run.games["outcome"]) == {"drill"}
    assert set(run.games["ticks"]) == {1400}
    with pytest.raises(ArenaError, match="RECORDING:tick=N"):
        DrillMatch(str(lost))


def test_a_recording_is_no_run(lost):
    for path in (lost, lost.parent):
        assert invoke("ratings", path).exit_code == 1


def test_a_file_cut_off_anywhere_keeps_what_was_seen(lost, tmp_path):
    whole, cut, ends = lost.read_bytes(), tmp_path / "cut.jsonl.gz", []
    for size in range(len(whole) // 9, len(whole), len(whole) // 4):
        cut.write_bytes(whole[:size] + bytes(size % 2 * 100))
        explanation = Recording(cut).explain()
        assert explanation.sentences[0].startswith("Left unfinished")
        ends.append(explanation.row.ticks)
    assert 0 < ends[0] < ends[1] < ends[2] < ends[3]


def test_an_unpacked_recording_of_a_single_snapshot_opens(lost, tmp_path):
    path = tmp_path / "short.jsonl"
    path.write_bytes(b"".join(gzip.decompress(lost.read_bytes()).splitlines(True)[:3]))
    assert "Left unfinished, after 0:00" in repr(Recording(path).explain())
    assert "Left unfinished" in Recording(path).replay().html()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "did not write this file"),
        (b"\x1f\x8bnonsense", "did not write this file"),
        (b'{"type":"recording","format":2,"bot":""}\n', "a later release"),
        (b'{"type":"recording","format":1,"bot":""}\n', "it has no hello"),
    ],
)
def test_another_file_is_refused_with_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.jsonl.gz").write_bytes(content)
    for command in ("replay", "explain"):
        result = invoke(command, tmp_path / "a.jsonl.gz")
        assert (result.exit_code, cause in result.output) == (1, True)


def test_a_recording_may_begin_in_the_middle_of_a_game_of_teams(tmp_path):
    match = Match("random-open-48", 1, bots=["rush", "idle", "rush", "idle"]).step(1002)
    path = host(tmp_path, match, 2000, slot=2)
    replay = Recording(path).replay()
    assert (replay.span, replay.sides[0]) == ((1002, 2002), "human + my-secret-bot")
    assert "Left unfinished, after 1:06" in repr(Recording(path).explain())
    assert DrillMatch(f"{path}:tick=2002").worth(0) == match.worth(0)
    with pytest.raises(ArenaError, match="begins at tick 1002"):
        Recording(path).match(1000)
