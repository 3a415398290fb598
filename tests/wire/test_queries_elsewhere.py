"""A bot gets the same answers in this process, in a process of its own, and when it is served."""

import pytest

import orchestrator
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.game import GAME
from orchestrator.tournament.bots.in_process import new_bot
from tests.wire.support import KEY, built_in, outsider, play, served, setup_of

ASKER = '''
import pickle
import zlib

from orchestrator.tinyhold import Match
from tinyhold_bots.archers import Archers


class Asker(Archers):
    """Logs a checksum of what each query says."""

    def on_turn(self, view):
        super().on_turn(view)
        units, home = view.own("unit") + view.enemies("unit"), view.home
        note = lambda **told: view.log(**{k: zlib.crc32(repr(v).encode()) for k, v in told.items()})
        note(timers=[(unit.aim_left, unit.recovery_left) for unit in units])
        view.log(aiming=sum(unit.aim_left for unit in units))
        if view.turn % 50:
            return
        pairs = [(a, b) for a in units[::3] for b in view.enemies(("army", "building"))]
        note(
            fights=[(view.gap(*p), view.in_range(*p), view.damage(*p)) for p in pairs],
            attackers=[view.attackers(unit) for unit in units],
            paths=[(view.path(*p), view.walking_distance(*p)) for p in pairs[::9]],
            nearest=view.nearest_by_path(view.enemies() + view.mines(), home),
            trees=(view.trees(), view.trees_near(home, 12)),
            grid=view.passable_grid().tobytes(),
            delay=view.delay,
        )
        fork = Match.from_view(view, ["rush", Archers])
        blank = Match("blank", bots=["idle", "rush"])
        for name, match in (("fork", fork.step(8)), ("blank", blank)):
            copy = pickle.loads(pickle.dumps(match))
            assert copy.step(40).state_hash == match.step(40).state_hash
            note(**{name: match.worth(0)})
'''
MAP, SEED, TICKS = "random-open-48", 3, 6000


@pytest.fixture(params=[False, True], ids=["offline", "online"])
def online(request):
    return request.param


@pytest.fixture
def expected(home, online):
    (home / "asker.py").write_text(ASKER)
    match = Match(MAP, SEED, bots=["asker.py", "spears"], max_ticks=TICKS, online=online).play()
    logs = match.view(0).logs
    assert any(value for _, _, name, value in logs if name == "aiming")
    return [entry[1:] for entry in logs]


@pytest.mark.slow
def test_in_a_process_of_its_own(expected, online):
    options = {"seed": SEED, "max_ticks": TICKS, "online": online, "workers": 0}
    run = orchestrator.run(["asker.py", "spears"], MAP, 1, **options)
    [game_id] = run.games["game_id"][run.games["bot_a"] == "asker"]
    logs = run.logs[run.logs["game_id"] == game_id]
    assert list(zip(logs["tick"], logs["name"], logs["value"], strict=True)) == expected


@pytest.mark.slow
def test_when_served(expected, online):
    bot, views = new_bot(GAME.name, "asker.py"), []
    start = bot.on_start
    bot.on_start = lambda view: views.append(view) or start(view)
    setup = setup_of(MAP, SEED, TICKS, online=online)
    with (
        served(lambda: bot) as (port, _),
        outsider(url=f"ws://127.0.0.1:{port}", key=KEY) as remote,
    ):
        play(setup, remote, built_in("spears"))
    assert [entry[1:] for entry in views[0].logs] == expected
