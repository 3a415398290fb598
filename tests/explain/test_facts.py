import json
import shutil
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import orchestrator
from core_ext.tinyhold.chronicle import Chronicle
from core_ext.tinyhold.names import BUILDING_NAMES, FATE_NAMES
from orchestrator.errors import ArenaError
from orchestrator.replay import stored_facts
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.setups import engine_for
from tests.replay.conftest import command

FIXTURES = Path(__file__).parents[1] / "fixtures"
SEAT = ["game_id", "tick", "slot", "bot"]


def assert_totals_agree(run):
    events = run.events()
    numbers = Counter(zip(events.game_id, events.slot, events.event, strict=True))
    for seat in run.players.itertuples():
        found = [numbers[seat.game_id, seat.slot, what] for what in ("trained", "built", "died")]
        assert found == [seat.trained, seat.built, seat.lost]
    return events


def fates(match, ticks=1):
    chronicle = Chronicle(match.engine, orders=True).play(match.tick + ticks)
    return [FATE_NAMES[fate] for fate in chronicle.orders()[0]["fate"]]


@pytest.fixture
def match():
    return Match("random-open-48", seed=1)


def test_events_are_what_the_bots_saw_at_that_tick_and_not_before(peers):
    events = assert_totals_agree(peers)
    assert list(events) == [*SEAT, "event", "type", "uid", "tx", "ty", "killer_type"]
    assert (events.killer_type.notna() == (events.event == "died")).all()
    game_id = events.game_id[0]
    match, row = Match.load(peers, game_id), peers.row(game_id)

    def own():
        return {piece.uid: piece for slot in (0, 1) for piece in match.view(slot).own()}

    for tick, happened in events[events.game_id == game_id].groupby("tick"):
        match.step(tick - 1 - match.tick)
        before = {uid: (piece.type, piece.built) for uid, piece in own().items()}
        match.step(1)
        after = own()
        for event in happened.itertuples():
            assert event.bot == (row.bot_a, row.bot_b)[event.slot]
            if event.event == "died":
                assert (before[event.uid][0], event.uid in after) == (event.type, False)
                continue
            piece = after[event.uid]
            assert (piece.type, piece.owner) == (event.type, event.slot)
            assert piece.tile == (event.tx, event.ty)
            assert before.get(event.uid) == (
                (event.type, False) if event.event == "built" else None
            )


def test_the_orders_play_the_game_again_and_the_carried_out_ones_were_paid(peers):
    row = peers.row(peers.games.game_id[0])
    orders = peers.orders(row.game_id[:8])
    assert list(orders) == [*SEAT, "kind", "command", "fate"]
    engine = engine_for(peers.setup_of(row))
    for order in orders.itertuples():
        engine.advance(order.tick)
        assert (sent := json.loads(order.command))["kind"] == order.kind
        assert engine.submit(order.slot, sent) is None
    engine.advance(row.ticks)
    assert engine.state_hash == row.state_hash


def test_a_gather_replaces_a_build_but_only_if_it_takes_every_builder(match):
    view = match.view(0)
    pawns, mine = view.own("pawn"), view.nearest_mine(view.home)
    view.build(pawns[0], "farm", view.find_site("farm", view.home))
    view.build(pawns[1:3], "farm", view.find_site("farm", view.home))
    view.gather(pawns[:2], mine)
    assert fates(match) == ["replaced", "carried out", "carried out"]
    match.view(0).gather(pawns[2], mine)  # a later turn replaces nothing
    assert fates(match) == ["carried out"]


@pytest.mark.parametrize(
    ("second", "builder", "fate"),
    [("farm", 1, "merged"), ("farm", 0, "merged"), ("barracks", 1, "dropped: site-building")],
)
def test_two_builds_on_one_tile(match, second, builder, fate):
    view = match.view(0)
    site, pawns = view.find_site("barracks", view.home), view.own("pawn")
    assert view.build(pawns[0], "farm", site)
    assert view.build(pawns[builder], second, site)
    assert fates(match) == ["carried out", fate]


@pytest.mark.parametrize(
    ("orders", "gold", "last"),
    [
        ([{"kind": "train", "what": "pawn"}], 49, "dropped: cannot-afford"),
        ([{"kind": "train", "what": "pawn"}] * 6, 400, "dropped: queue-full"),
        ([{"kind": "train", "what": "archer"}], 400, "dropped: cannot-train"),
        ([{"kind": "cancel-train", "index": 0}], 400, "dropped: not-queued"),
        ([{"kind": "build", "what": "farm", "at": None}], 0, "dropped: cannot-afford"),
        (
            [{"kind": "build", "what": "farm", "at": {"tx": 47, "ty": 47}}],
            0,
            "dropped: site-terrain",
        ),
        ([{"kind": "repair", "target": None}], 400, "dropped: no-unit-able"),
        ([{"kind": "surrender"}, {"kind": "stop"}], 400, "dropped: game-over"),
    ],
)
def test_a_dropped_order_has_its_reason(match, orders, gold, last):
    match.set_resources(0, gold, 500)
    view = match.view(0)
    [castle], (x, y) = view.own("castle"), view.find_site("farm", view.home)
    usual = {"building": castle.id, "target": castle.id, "at": {"tx": x, "ty": y}}
    for order in orders:
        given = {name: value for name, value in order.items() if value is not None}
        assert match.command(0, usual | {"units": [view.own("pawn")[0].id]} | given) is None
    assert fates(match) == ["carried out"] * (len(orders) - 1) + [last]


def test_the_cap_a_second_rally_point_and_a_death_while_the_order_waits():
    match = Match("random-open-48", seed=1, online=True, rules={"start": {"popCap": 5}})
    view = match.view(0)
    [castle], pawn = view.own("castle"), view.own("pawn")[0]
    view.rally(castle, (20, 20))
    view.rally(castle, (21, 21))
    view.stop(pawn)
    for _ in range(3):
        match.command(0, {"kind": "train", "building": castle.id, "what": "pawn"})
    match.remove(pawn)
    assert fates(match, 12) == [
        *("replaced", "carried out", "dropped: unknown-entity"),
        *("carried out", "carried out", "dropped: population-cap"),
    ]


def test_batches_hold_whole_games_and_add_up_to_the_table(peers, monkeypatch):
    monkeypatch.setattr(stored_facts, "BATCH_ROWS", 500)
    for whole, batched in (
        (peers.events, peers.event_batches),
        (peers.orders, peers.order_batches),
    ):
        batches = list(batched())
        assert len(batches) > 1
        assert sum(batch.game_id.nunique() for batch in batches) == len(peers.games)
        pd.testing.assert_frame_equal(pd.concat(batches, ignore_index=True), whole())
        assert list(whole([])) == list(batches[0])
    with pytest.raises(ArenaError, match="no game whose id starts with 'zz'"):
        peers.events([peers.games.game_id[0], "zz"])


@pytest.mark.parametrize("kind", ["", "-online", "-kinds"])
def test_runs_of_the_first_release_have_facts(kind, tmp_path):
    run = orchestrator.load(shutil.copytree(FIXTURES / f"format-1{kind}", tmp_path / "run"))
    assert_totals_agree(run)
    assert set(run.orders().tick % 4) == {0}


def test_a_drill_has_facts_and_is_listed(play):
    run = play("rush,expert", seeds=1, drill="fight")
    assert not set(assert_totals_agree(run).query("event == 'died'").type) & set(BUILDING_NAMES)
    assert "In the drill" in command("games", run.path).output


def test_tuxanci_facts_agree_with_the_totals(duels):
    events, orders = duels.events(), duels.orders()
    fired = orders.query("kind == 'fire' and fate == 'carried out'")
    suicides = events[events.killer_type.str.startswith("own ")]
    for table, total in ((events, "deaths"), (suicides, "suicides"), (fired, "fired")):
        numbers = Counter(zip(table.game_id, table.slot, strict=True))
        for seat in duels.players.itertuples():
            assert numbers[seat.game_id, seat.slot] == getattr(seat, total)
    assert {"dropped: dead", "dropped: blocked", "dropped: cooldown"} <= set(orders.fate)
    assert {"kind": "move", "direction": "up"} in map(json.loads, orders.command.unique())


def test_games_are_listed_newest_first_with_how_each_was_lost(gauntlet):
    listed = json.loads(command("games", gauntlet.path, "--json").output)
    assert [game["game_id"] for game in listed] == gauntlet.games.game_id[::-1].tolist()
    found = gauntlet.explain(listed[0]["game_id"])
    assert listed[0]["sentence"].startswith(found.sentences[1])
    assert (listed[0]["account"], listed[0]["tick"]) == (found.accounts[0].name, found.story.tick)

    chosen = ["games", gauntlet.path, "--bot=nofarms", "--against=rush"]
    lines = command(*chosen, "--result=loss", "--limit=5").output.splitlines()
    told = [line.startswith("  rush wins. nofarms: Lost at ") for line in lines]
    assert told == [False, True] * 5
    assert "No game matches" in command(*chosen, "--result=win").output


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--result=loss"], "Name a bot"),
        (["--against=rush"], "Name a bot"),
        (["--bot=nofarm"], "Did you mean 'nofarms'"),
        (["--bot=rush", "--against=expert"], "rush played no game against 'expert'"),
        (["--map=random-forest-69"], "Did you mean 'random-forest-96'"),
    ],
)
def test_mistakes_in_a_listing_are_named(gauntlet, arguments, complaint):
    result = command("games", gauntlet.path, *arguments)
    assert (result.exit_code, complaint in result.output) == (1, True)


@pytest.mark.slow
def test_debug_lists_the_rejected_orders_of_a_tuxanci_bot(duels, tmp_path):
    (bot := tmp_path / "twice.py").write_text(
        "from orchestrator.tuxanci import Bot\n"
        "class Twice(Bot):\n"
        "    def on_turn(self, view):\n"
        "        view.tick == 7 and (view.fire(), view.switch())\n"
    )
    orders = orchestrator.debug(duels, duels.games.game_id[0], str(bot), side="b", at=20).orders
    rejected = orders[orders.fate.str.startswith("rejected")]
    assert rejected[["tick", "slot", "kind", "fate"]].to_numpy().tolist() == [
        [7, 1, "switch", "rejected: turn-limit"]
    ]
