"""Staged scenes, and a server and clients joined by a pretended network and clock."""

import heapq
import itertools
import random
from functools import partial

from core_ext.tuxanci import staging
from core_ext.tuxanci.engine import Engine
from core_ext.tuxanci.field import Field
from core_ext.tuxanci.view import View
from orchestrator.tuxanci import NO_BONUS, PISTOL, RIGHT, Layout
from orchestrator.tuxanci.net.client import Client
from orchestrator.tuxanci.net.server import Server

OPEN = Layout(800, 600)


class Scene:
    """Places are top left corners, as in the protocol."""

    def __init__(self, layout=OPEN, seed=0, **options):
        self.engine = Engine(Field(layout), seed, **options)
        self.engine.take_news()
        self._ids = itertools.count(2, 2)

    def tux(self, x, y, facing=RIGHT, gun=PISTOL, bonus=NO_BONUS, rounds=5, bonus_ticks=500):
        ammo = [rounds * (other == gun) for other in range(7)]
        fields = next(self._ids), x, y, 0, facing, 0, 0, gun, bonus, *ammo, bonus_ticks, 0
        return View(self.engine, staging.newtux(self.engine, fields))

    def item(self, kind, x, y, author=None):
        staging.additem(self.engine, (next(self._ids), kind, x, y, 0, 0, author or -1))

    def run(self, ticks, *views):
        for _ in range(ticks):
            self.engine.advance(self.engine.tick + 1)
            for view in views:
                view.update()

    def act(self, view, *actions):
        for action in actions:
            self.engine.act(view.slot, action)
        view.update()

    def news(self, command):
        return [fields for name, _, fields in self.engine.take_news() if name == command]


def corner(view):
    return view.me.x - 15, view.me.y - 15


class Network:
    """Stands in for a server's door. Each datagram may be lost, doubled or delayed."""

    def __init__(self, engine, faults=0.0, seed=0, arena_name="A", server=Server, **options):
        self.engine, self.arena_name, self.now = engine, arena_name, 0.0
        self.server = server(engine, [], clock=lambda: self.now, **options)
        self.clients, self.sent = {}, []
        self._faults, self._chance = faults, random.Random(seed)
        self._under_way, self._order = [], itertools.count()

    def send(self, data, address):
        self.sent.append((address, data))
        if address in self.clients:
            self._carry(lambda: self.clients[address].receive(data))

    def say(self, address, data):
        self._post(address, data)
        self._deliver()

    def _post(self, address, data):
        self._carry(lambda: self.server.receive(self, data, address))

    def ask(self, address, data):
        self.sent.clear()
        self.say(address, data)
        return [answer for to, answer in self.sent if to == address]

    def connect(self, name, bot):
        self.clients[name] = Client(self.engine.field, bot, name, partial(self._post, name))
        return self.clients[name]

    def _carry(self, arrive):
        luck = self._chance.random
        for _ in range(0 if luck() < self._faults else 1 + (luck() < self._faults)):
            delay = 0.15 * luck() if luck() < self._faults else 0
            heapq.heappush(self._under_way, (self.now + delay, next(self._order), arrive))

    def _deliver(self):
        while self._under_way and self._under_way[0][0] <= self.now:
            heapq.heappop(self._under_way)[2]()

    def run(self, ticks):
        for _ in range(ticks):
            for client in self.clients.values():
                client.tick()
                self._deliver()
            self.now = round(self.now + 0.05, 6)
            self.engine.advance(self.engine.tick + 1)
            self.server.tell_news()
            self.server.keep_time()
            self._deliver()
