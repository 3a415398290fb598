"""A client stays in step with a server that does not tell it everything."""

import pytest

from core_ext.tuxanci import staging
from core_ext.tuxanci.engine import Engine
from core_ext.tuxanci.field import Field
from core_ext.tuxanci.view import View
from orchestrator.tuxanci import (
    DIRECTIONS,
    HIDDEN,
    MINES,
    NO_BONUS,
    PISTOL,
    RIGHT,
    TOMMY,
    Bot,
    Layout,
)
from orchestrator.tuxanci.net.lines import Line
from orchestrator.tuxanci.net.server import Server
from tests.tuxanci.support import Network


class Told(Bot):
    order = None

    def on_turn(self, view):
        if self.order:
            self.order(view)


def place(net, slot, x, y, gun=PISTOL, bonus=NO_BONUS, rounds=5):
    """Change a tux on the server, and tell the first client."""
    ammo = [rounds * (other == gun) for other in range(7)]
    tux_id = net.engine.tux_fields(slot)[0]
    staging.newtux(net.engine, (tux_id, x, y, 0, RIGHT, 0, 0, gun, bonus, *ammo, 500, 0))
    net.send(Line("newtux", net.engine.tux_fields(slot), "name").encode(), "a")
    net.run(1)


def joined(server=Server):
    net, bot = Network(Engine(Field(Layout(3000, 600)), 0), server=server), Told()
    client = net.connect("a", bot)
    net.connect("b", Told())
    net.run(2)
    return net, bot, client


def state(view):
    view.update()
    return view.me.x, view.me.y, view.me.gun, view.me.rounds


@pytest.mark.parametrize("bonus", [HIDDEN, NO_BONUS])
def test_it_walks_through_the_last_known_place_of_a_hidden_or_distant_tux(bonus):
    net, bot, client = joined()
    place(net, 0, 100, 300)
    place(net, 1, 500, 300)
    if bonus == HIDDEN:
        place(net, 1, 500, 300, bonus=HIDDEN)
    staging.movetux(net.engine, (net.engine.tux_fields(1)[0], 2900, 100))
    bot.order = lambda view: view.move(RIGHT)
    net.run(80)
    assert state(client.view) == state(View(net.engine, 0))
    assert client.view.me.x > 600


@pytest.mark.parametrize("gun", range(7))
@pytest.mark.parametrize("ignored", [0, 1, 2, None])
def test_a_round_that_the_server_did_not_fire_is_not_spent(gun, ignored):
    fires = []

    class Strict(Server):
        def on_action(self, slot, action):
            if action != RIGHT:
                fires.append(action)
            if action == RIGHT or len(fires) - 1 != ignored:
                super().on_action(slot, action)

    def walk_and_fire(view):
        view.move(RIGHT)
        if len(fires) < 3 and not view.cooldown:
            view.fire()

    net, bot, client = joined(Strict)
    place(net, 1, 2900, 100)
    place(net, 0, 100, 300, gun, rounds=5 if gun in (TOMMY, MINES) else 3)
    bot.order = walk_and_fire
    net.run(55)
    assert len(fires) == 3
    assert state(client.view) == state(View(net.engine, 0))


@pytest.mark.parametrize("gun", [gun for gun in range(7) if gun != MINES])
@pytest.mark.parametrize("facing", DIRECTIONS)
def test_a_shot_of_any_gun_corrects_its_place(gun, facing):
    net, bot, client = joined()
    place(net, 1, 2900, 100)
    place(net, 0, 300, 300, gun)
    staging.movetux(net.engine, (client.view.me.id, 350, 280))
    bot.order = lambda view: (view.move(facing), view.fire())
    net.run(1)
    bot.order = None
    net.run(3)
    assert state(client.view) == state(View(net.engine, 0))
