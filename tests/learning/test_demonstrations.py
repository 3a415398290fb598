"""`demonstrations` gives back what an agent saw, and the actions that repeat what a bot did."""

from contextlib import suppress
from itertools import chain

import numpy as np
import pytest

import orchestrator
from core_ext.tinyhold.unit_actions import Transcriber
from core_ext.tinyhold.unit_arrays import Buffers
from core_ext.tinyhold.unit_rows import Rows
from core_ext.tinyhold.view import View
from orchestrator.errors import ArenaError
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.env import COLUMNS, GAME, ORDERS, UnitsEnv, demonstrations
from tests.recordings.support import host

MAP, ROWS = "random-forest-40", 24
# It gives orders of every kind at random, each through an action.
DICER = f"""import numpy as np
from orchestrator.tinyhold.env import UnitsBot

class Dicer(UnitsBot):
    rows = {ROWS}

    def on_start(self, view):
        super().on_start(view)
        self.dice = np.random.default_rng(view.seed)

    def act(self, observation):
        merits = self.dice.random(observation["order_mask"].shape) * observation["order_mask"]
        orders = merits.argmax(axis=1) * (self.dice.random(self.rows) < 0.05)
        targets = self.dice.choice(observation["target_mask"].any(axis=0).nonzero()[0], self.rows)
        return np.column_stack([orders, targets, self.dice.integers(40, size=(self.rows, 2))])
"""
# Of the four orders of each turn, one action can give two.
WORDY = """from orchestrator.tinyhold import Bot

class Wordy(Bot):
    def on_turn(self, view):
        first, second, third = view.own("pawn")[:3]
        view.stop(first)
        view.hold([first, second])
        view.attack_move(third, view.home, sweep=False)
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "dicer.py").write_text(DICER)
    (folder / "wordy.py").write_text(WORDY)
    return folder


def play(project, bots, name, **options):
    options = {"maps": MAP, "max_ticks": 1500} | options
    return orchestrator.run(bots, seeds=1, out=project / name, workers=0, **options)


@pytest.fixture(scope="module")
def run(project):
    return play(project, "rush,expert", "run")


@pytest.mark.slow
@pytest.mark.parametrize("online", [False, True])
def test_the_actions_repeat_the_game_in_the_environment(project, online):
    run = play(project, [project / "dicer.py", "rush"], f"dicer-{online}", online=online)
    shown = demonstrations(run, "dicer", rows=ROWS, planes=True, batch_size=1000)
    given = set()
    for (observations, actions), row in zip(shown, run.games.itertuples(), strict=True):
        side = int(row.bot_b == "dicer")
        options = {"map": MAP, "max_ticks": 1500, "online": online, "rows": ROWS, "planes": True}
        env = UnitsEnv(opponent="rush", side=side, **options)
        seen, _ = env.reset(options={"game_seed": row.seed})
        for step, action in enumerate(actions):
            for name, array in seen.items():
                assert (array == observations[name][step]).all(), (name, step)
            seen = env.step(action)[0]
        assert env.match.state_hash == row.state_hash
        given |= {ORDERS[order].partition("-")[0] for order in actions[..., 0].ravel()}
    assert given >= {"stop", "hold", "move", "attack", "cut", "build", "train", "rally", "follow"}
    assert shown.orders > 50
    assert shown.inexpressible == 0


@pytest.mark.slow
def test_it_reports_the_orders_that_no_action_gives(project):
    shown = demonstrations(play(project, [project / "wordy.py", "idle"], "wordy"), "wordy")
    orders = next(shown).actions[0, 1:4, 0]
    assert [ORDERS[order] for order in orders] == ["hold", "hold", "attack-move"]
    assert shown.inexpressible == 0.5


def test_batches_cover_every_turn_and_keep_to_the_masks(run):
    batches = list(demonstrations(run.path, "expert", batch_size=100))
    assert [len(batch.actions) for batch in batches] == [100, 100, 100, 75] * 2
    ticks = np.concatenate([batch.observations["game"][:, GAME.index("tick")] for batch in batches])
    assert ticks.tolist() == [*range(0, 1500, 4)] * 2
    for observations, actions in batches:
        assert np.take_along_axis(observations["order_mask"], actions[..., :1], axis=2).all()
    row = run.games.iloc[0]
    view = Match.load(run, row.game_id, 400).view(int(row.bot_b == "expert"))
    own = batches[1].observations["entities"][0, :150, COLUMNS.index("present")]
    assert own.sum() == len(view.own())


def test_the_orders_that_a_drill_stages_are_not_the_bots(project):
    drill = play(project, "idle,expert", "drill", drill="fight", maps=None, max_ticks=None)
    shown = demonstrations(drill, "idle")
    assert not any(actions.any() for _, actions in shown)
    assert shown.orders == 0


def test_a_recording_gives_the_orders_of_the_bot_that_was_served(tmp_path):
    def script(match):
        view = match.view(1)
        pawn, mine = view.own("pawn")[0].id, view.nearest(view.mines(), view.home).id
        given = {8: {"kind": "gather", "units": [pawn], "target": mine}, 40: {"kind": "surrender"}}
        return [(1, given[match.tick])] if match.tick in given else []

    path = host(tmp_path, Match("random-open-32"), 100, script, slot=1)
    shown = demonstrations(path, rows=ROWS)
    [(observations, actions)] = shown
    [(step, row)] = np.argwhere(actions[..., 0])
    assert observations["game"][step, GAME.index("tick")] == 8
    assert actions[step, row, :2].tolist() == [ORDERS.index("gather"), 2 * ROWS]
    assert (shown.orders, shown.inexpressible) == (2, 0.5)
    with pytest.raises(ArenaError, match="served: my-secret-bot"):
        demonstrations(path, "another")


def test_mistakes_are_named_at_once(run, project):
    with pytest.raises(ArenaError, match="Name the bot to learn from: rush, expert"):
        demonstrations(run)
    with pytest.raises(ArenaError, match="Did you mean 'expert'"):
        demonstrations(run, "exprt")
    with pytest.raises(ArenaError, match="There is no recording"):
        demonstrations(project / "nowhere")
    with pytest.raises(ArenaError, match="two players"):
        next(demonstrations(play(project, "rush,idle", "teams", teams=True, max_ticks=8), "rush"))


def test_commands_that_the_game_refuses_in_a_damaged_record_give_no_action():
    """Each is a tick, a kind, numbers that name any entity, type and place, and one own pawn."""
    dice, match = np.random.default_rng(1), Match(MAP)
    sound, refused, given = match.engine.clone(), 0, 0
    sound.submit(0, {"kind": "stop", "units": [match.view(0).own("pawn")[0].id]})
    for _ in range(2000):
        far = [0xFF, 0xFF, 0xFF, 0xFF, dice.integers(16)]
        parts = [far if dice.random() < 0.1 else [dice.integers(12)] for _ in range(4)]
        head = bytes([0, dice.integers(16), *chain(*parts[: dice.integers(5)])])
        engine = match.engine.clone()
        with suppress(ValueError):
            engine.load_record(0, head + sound.record(0)[2:])
        rows, actions = Rows(View(engine, 0), ROWS), np.zeros((ROWS, 4), np.int64)
        Buffers(1, ROWS, None).write([rows])
        (transcriber := Transcriber(rows)).from_journal(actions)
        given += actions.any()
        refused += bool(engine.record(0)) and not transcriber.orders
        assert 0 <= actions.min() <= actions[:, 2:].max() < 40
        assert actions[:, 0].max() < len(ORDERS)
    assert min(refused, given) > 10
