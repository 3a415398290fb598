"""The messages that the game sends to one seat without being asked (sections 5.1 and 6)."""

from base64 import b64encode
from typing import Any

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.snapshot import DeltaWriter, SnapshotWriter
from core_ext.tinyhold.view import TilePen
from orchestrator.tinyhold.wire import TICKS_PER_TURN


class Broadcast:
    """Lasts for a game, through any reconnection."""

    def __init__(self, engine: Engine, slot: int, game_id: str, map_id: str) -> None:
        self.engine, self.slot, self.game_id, self._map_id = engine, slot, game_id, map_id
        self.pen = TilePen(slot, engine.tick, [])
        self._snapshots = SnapshotWriter(engine)
        self._deltas: DeltaWriter | None = None
        self._grids, self._grids_seen = engine.grids(), engine.grid_revision
        self._revision = 0

    def started(self) -> dict[str, Any]:
        engine, layout = self.engine, self.engine.landscape.layout
        self._update_grids()
        slots = range(engine.players)
        spawns = [{"slot": s, "tile": {"tx": x, "ty": y}} for s, (x, y) in enumerate(layout.spawns)]
        return {
            "gameId": self.game_id,
            "mode": "online" if engine.delay else "offline",
            "seed": engine.seed,
            "mapId": self._map_id,
            "players": engine.players,
            "you": {"slot": self.slot, "team": self.slot % 2},
            "slots": [
                {"slot": s, "team": s % 2, "controller": "you" if s == self.slot else "human"}
                for s in slots
            ],
            "map": {**self._grid_fields(), "spawns": spawns},
        }

    def changed_grid(self) -> dict[str, Any] | None:
        if not self._update_grids():
            return None
        return {"gameId": self.game_id, "tick": self.engine.tick, **self._grid_fields()}

    def turn(self) -> dict[str, Any]:
        tick = self.engine.tick
        return {"gameId": self.game_id, "turn": tick // TICKS_PER_TURN, "tick": tick}

    def snapshot(self, deltas_follow: bool, steps: bool = False) -> list[bytes]:
        """The encoded `snapshot` field, to be appended to a message."""
        self._deltas = DeltaWriter(self.engine, steps) if deltas_follow else None
        return [b',"snapshot":', *self._snapshots.pieces()]

    def delta(self, steps: bool = False) -> list[bytes]:
        if not self._deltas:
            return self.snapshot(True, steps)
        return [b',"delta":', self._deltas.encode()]

    def ended(self, forfeiters: set[int]) -> dict[str, Any]:
        """A forfeit is sent as a loss. The real game has no tick limit, so that is `abandoned`."""
        winner = self.engine.winner
        if winner is None and len(forfeiters) == 1:
            winner = 1 - min(forfeiters)
        undecided = "draw" if self.engine.outcome == "draw" else "abandoned"
        return {
            "gameId": self.game_id,
            "tick": self.engine.tick,
            "result": undecided if winner is None else "decided",
            "winnerTeam": winner,
        }

    def _update_grids(self) -> bool:
        if self._grids_seen == self.engine.grid_revision:
            return False
        before = self._grids
        self._grids, self._grids_seen = self.engine.grids(), self.engine.grid_revision
        self._revision += self._grids != before
        return self._grids != before

    def _grid_fields(self) -> dict[str, Any]:
        layout = self.engine.landscape.layout
        return {
            "revision": self._revision,
            "width": layout.width,
            "height": layout.height,
            "passable": b64encode(self._grids[0]).decode(),
            "buildable": b64encode(self._grids[1]).decode(),
        }
