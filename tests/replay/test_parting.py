import pytest

import orchestrator
from orchestrator.replay.parting import end_alike, parting_tick

# It sends a pawn away, and fails as many turns later.
RESTLESS = """
from orchestrator.bot import param
from orchestrator.tinyhold import Bot

class Restless(Bot):
    at = param(-1, -1, 1000)

    def on_turn(self, view):
        if view.turn == self.at:
            view.log(moved=1)
            view.move(view.own("pawn")[0], view.enemy_homes[0])
        if view.turn == 2 * self.at:
            raise RuntimeError
"""


def twins(bots, opponent, **options):
    run = orchestrator.run([opponent, *bots], seeds=1, format="gauntlet", workers=0, **options)
    games = run.games[run.games["bot_b"] == opponent].set_index("bot_a")["game_id"]
    return run, [run.row(games[bot]) for bot in bots]


def test_games_part_when_an_order_first_differs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bots").mkdir()
    (tmp_path / "bots" / "restless.py").write_text(RESTLESS)
    bots = ["restless", "restless:at=900", "restless:at=20", "restless:at=0"]
    run, (calm, late, early, failing) = twins(bots, "idle", max_ticks=300)
    assert end_alike(calm, late)
    assert parting_tick(run, calm, late) is None
    ordered = run.logs.query("game_id == @early.game_id")["tick"].item()
    assert 0 < ordered <= parting_tick(run, calm, early) <= ordered + 1
    assert parting_tick(run, failing, calm) == failing.ticks < 5


@pytest.mark.parametrize(
    ("game", "bots"), [("tuxanci", ["hunter", "collector"]), ("auction", ["random", "even"])]
)
@pytest.mark.usefixtures("auction")
def test_the_states_are_equal_before_the_tick_and_differ_at_it(game, bots, tmp_path):
    opponent = {"tuxanci": "sniper", "auction": "fair"}[game]
    run, rows = twins(bots, opponent, game=game, max_ticks=500, out=tmp_path / "run")
    tick = parting_tick(run, *rows)

    def states(at):
        return {run.game.replay_hash(run.setup_of(r), run.commands(r.game_id), at) for r in rows}

    assert [len(states(at)) for at in range(tick + 1)] == [1] * tick + [2]
