import random

import pytest

from core_ext.tuxanci.engine import Engine
from core_ext.tuxanci.field import Field
from core_ext.tuxanci.mapgen import generate
from core_ext.tuxanci.view import View
from orchestrator.errors import ArenaError
from tests.tuxanci.support import Network
from tuxanci_bots.fighters import Collector, Hunter
from tuxanci_bots.idle import Idle


def network(seed=0, **options):
    engine = Engine(Field(generate(seed, True)), seed, items=10, max_items=20)
    return Network(engine, seed=seed, **options)


def seen(view):
    view.update()
    tuxes = [view.me, *(enemy for enemy in view.enemies if enemy.visible)]
    return (
        [(t.id, t.x, t.y, t.facing, t.alive, t.score, t.gun, t.rounds, t.bonus) for t in tuxes],
        sorted((item.id, item.kind, item.x, item.y) for item in view.items()),
    )


def test_a_client_predicts_what_the_server_has():
    net = network()
    clients = [net.connect("a", Hunter()), net.connect("b", Collector())]
    net.run(2)
    truths, same = [View(net.engine, slot) for slot in (0, 1)], 0
    for _ in range(2000):
        net.run(1)
        same += sum(seen(c.view) == seen(truth) for c, truth in zip(clients, truths, strict=True))
    assert same > 0.9 * 4000
    assert sum(truth.me.score for truth in truths) > 5


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_both_ends_play_through_loss_duplication_and_reordering(seed):
    net = network(seed, faults=0.1)
    hunter, _ = net.connect("a", Hunter()), net.connect("b", Idle())
    net.run(3000)
    slot = next(slot for slot, name in net.server.names.items() if name == "a")
    assert len(net.server.players) == 2
    assert net.engine.totals(slot)["kills"] >= 5
    hunter._bot = Idle()
    net.run(60)
    assert seen(hunter.view)[1] == seen(View(net.engine, slot))[1]


def test_a_datagram_is_read_and_written_up_to_127_bytes():
    net = network()
    assert net.ask("a", b"echo " + b"x" * 500) == [b"echo " + b"x" * 122]
    net.say("a", b"hello  0.21.0  " + b"n" * 60 + b"\n")
    [chat] = net.ask("a", b"chat " + b"y" * 200 + b"\n")
    assert chat == (b"chat " + b"n" * 31 + b":" + b"y" * 200)[:126] + b"\n"
    assert net.ask("a", b"chat a\0b\nkill 1\n") == [b"chat " + b"n" * 31 + b":a b\n"]
    assert net.ask("a", b"module movetux 1 2 3\n") == net.ask("a", b"event\n") == []
    assert net.ask("b", b"list 99999\n") == net.ask("b", b"list\n") == [b"--- 0\n" * 100]


def test_a_client_gives_up_on_a_full_or_silent_server():
    net = network(max_players=1)
    first = net.connect("a", Idle())
    net.connect("b", Idle())
    with pytest.raises(ArenaError, match="The server is full"):
        net.run(1)
    del net.clients["b"], net.clients["a"]
    for _ in range(101):
        first.tick()
    with pytest.raises(ArenaError, match="silent for 5 seconds"):
        first.tick()


def damaged(chance, data):
    words = data.split()
    odd = [b"-1", b"0", b"5", b"99", b"29999", b"999999999", b"9" * 30, b"", chance.randbytes(3)]
    words[chance.randrange(len(words))] = chance.choice(odd)
    return chance.choice(
        [b" ".join(words), data[: chance.randrange(len(data))], chance.randbytes(200)]
    )


@pytest.mark.slow
def test_malformed_datagrams_harm_nobody():
    net, chance = network(), random.Random(0)
    net.connect("good", Hunter())
    victim = net.connect("victim", Collector())
    commands = [b"hello 0.21.0 x", b"event 5", b"check 4", b"chat hi", b"list 3", b"status", b"end"]
    for _ in range(600):
        net.run(1)
        for _ in range(10):
            victim.receive(damaged(chance, chance.choice(net.sent[-200:])[1]))
            net.say(chance.randrange(40), damaged(chance, chance.choice(commands) + b" 1"))
    assert {"good", "victim"} <= set(net.server.names.values())
    assert all(len(data) <= 127 for _, data in net.sent if b"--- 0" not in data)
