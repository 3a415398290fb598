import subprocess
from pathlib import Path

import orchestrator
from tests.tournament.support import ORCHESTRATE, errors
from tests.tournament.test_cluster import cluster, dashboard, pytestmark  # noqa: F401


def test_a_league_plays_on_a_node_that_lacks_its_files(cluster):  # noqa: F811
    head, join = cluster
    Path("mine.py").write_text("from tinyhold_bots.rush import Rush")
    league = orchestrator.League(bots="idle,random", maps="random-open-32", max_ticks=300)
    league.add("mine.py")
    join(2)
    words = [*ORCHESTRATE, "league", "run", "--games=20", "--address=localhost:6379"]
    subprocess.run(head.command(*words, cwd=Path.cwd()), check=True, timeout=600)
    run = orchestrator.load(league.path)
    assert (len(run.games), errors(run)) == (20, {})
    assert "mine-1" in set(run.games["bot_a"])
