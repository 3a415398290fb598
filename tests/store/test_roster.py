import json
import subprocess
import sys
from dataclasses import replace

import pytest

from orchestrator.errors import ArenaError
from orchestrator.game import MapSource, Setup
from orchestrator.store.manifest import ADDITIONS, MANIFEST, read_manifest
from orchestrator.store.roster import Roster
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.labels import enrol
from orchestrator.tournament.options import make_conditions
from orchestrator.tournament.plan import GameSpec

ADDER = """
import pathlib, sys
from orchestrator.store.manifest import FrozenBot
from orchestrator.store.roster import Roster
from orchestrator.store.versions import PythonVersion
from orchestrator.tournament.bots.frozen import pack

roster = Roster(pathlib.Path(sys.argv[1]), "auction")
for _ in range(20):
    with roster.locked():
        name = f"mine-{len(roster.manifest.bots)}"
        roster.add(name, FrozenBot(name, "", name, {}, "0" * 16, True), PythonVersion(), pack({}))
assert "pyarrow" not in sys.modules
"""


@pytest.fixture
def even(auction):
    return find_bots(auction, "even")[0]


def test_a_playing_arena_takes_up_a_bot_that_was_added_beside_it(auction, even, tmp_path):
    setup = Setup(MapSource("short"), 1, make_conditions(auction))
    late = replace(find_bots(auction, "fair")[0], base="late-1")
    with Arena(auction, tmp_path, workers=0) as arena:
        list(arena.play([GameSpec(even, even, setup)]))
        before = (tmp_path / MANIFEST).stat()
        assert enrol(Roster(tmp_path, "auction"), late) == "late-1"
        assert (tmp_path / MANIFEST).stat().st_ino == before.st_ino
        assert list(arena.run().manifest.bots) == ["even", "late-1"]
        with pytest.raises(ArenaError, match="no such version"):
            arena.enter("late-1", even)
        arena.enter("late-1", late)
        assert [row.bot_b for _, row in arena.play([GameSpec(even, late, setup)])] == ["late-1"]
    assert list(json.loads((tmp_path / MANIFEST).read_text())["bots"]) == ["even", "late-1"]
    assert not (tmp_path / ADDITIONS).exists()


def test_no_bot_is_lost_when_processes_add_while_the_manifest_is_saved(tmp_path):
    adders = [subprocess.Popen([sys.executable, "-c", ADDER, tmp_path / "run"]) for _ in range(3)]
    roster, known = Roster(tmp_path / "run", "auction"), 0
    while any(adder.poll() is None for adder in adders):
        roster.save_manifest()
        for _ in range(50):
            assert known <= (known := len(read_manifest(roster.path).bots))
    assert [adder.wait() for adder in adders] == [0, 0, 0]
    assert list(read_manifest(roster.path).bots) == [f"mine-{n}" for n in range(60)]


def test_a_line_that_a_kill_cut_short_does_not_count(even, tmp_path):
    for name in ("first", "žluťoučký"):
        enrol(Roster(tmp_path, "auction"), replace(even, base=name))
    whole = (tmp_path / ADDITIONS).read_bytes()
    for end in range(whole.index(b"\n") + 1, len(whole)):
        (tmp_path / ADDITIONS).write_bytes(whole[:end])
        assert list(read_manifest(tmp_path).bots) == ["first"]
    enrol(Roster(tmp_path, "auction"), replace(even, base="third"))
    assert list(read_manifest(tmp_path).bots) == ["first", "third"]


def test_a_damaged_line_is_named(even, tmp_path):
    enrol(Roster(tmp_path, "auction"), even)
    (tmp_path / ADDITIONS).write_text('{"label": 5}\n')
    with pytest.raises(ArenaError, match=r"bots\.jsonl is damaged"):
        read_manifest(tmp_path)
