"""The messages that the game sends to one seat without being asked (sections 5.1 and 6)."""

from typing import Any, Literal

import msgspec

from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.snaps import Tile
from core_ext.tinyhold.turns import TurnWriter
from core_ext.tinyhold.view import TilePen
from orchestrator.tinyhold.wire.protocol.from_game import (
    GameEnded,
    GameStarted,
    MapInfo,
    NavigationGrid,
    Seat,
    Slot,
    Spawn,
)

_FOLLOWS: Any = msgspec.UNSET  # leaves the snapshot out, for the core to write it


class Broadcast(TurnWriter):
    """Lasts for a game, through any reconnection. Each method gives the pieces of one message."""

    def __init__(self, engine: Engine, slot: int, game_id: str, map_id: str) -> None:
        super().__init__(engine, game_id, TilePen(slot, engine.tick, []))
        self.slot, self.game_id, self._map_id = slot, game_id, map_id
        self._grids, self._revision = engine.grids(), 0

    def started(self, seq: int, deltas: bool = False, steps: bool = False) -> list[bytes]:
        engine, layout = self.engine, self.engine.landscape.layout
        self._update_grids()
        spawns = [Spawn(slot, Tile(*tile)) for slot, tile in enumerate(layout.spawns)]
        message = GameStarted(
            seq,
            self.game_id,
            mode="online" if engine.delay else "offline",
            seed=engine.seed,
            map_id=self._map_id,
            players=engine.players,
            you=Seat(self.slot, self.slot % 2),
            slots=[
                Slot(slot, slot % 2, "you" if slot == self.slot else "human")
                for slot in range(engine.players)
            ],
            map=MapInfo(self._revision, layout.width, layout.height, *self._grids, spawns),
            snapshot=_FOLLOWS,
        )
        return self.with_snapshot(msgspec.json.encode(message)[:-1], deltas, steps)

    def changed_grid(self, seq: int) -> list[bytes] | None:
        if not self._update_grids():
            return None
        tick, layout = self.engine.tick, self.engine.landscape.layout
        grid = self._revision, layout.width, layout.height, *self._grids
        return [msgspec.json.encode(NavigationGrid(seq, self.game_id, tick, *grid))]

    def ended(self, seq: int, forfeiters: set[int]) -> list[bytes]:
        """A forfeit is sent as a loss. The real game has no tick limit, so that is `abandoned`."""
        winner = self.engine.winner
        if winner is None and len(forfeiters) == 1:
            winner = 1 - min(forfeiters)
        result: Literal["decided", "draw", "abandoned"] = "decided"
        if winner is None:
            result = "draw" if self.engine.outcome == "draw" else "abandoned"
        return [msgspec.json.encode(GameEnded(seq, self.game_id, self.engine.tick, result, winner))]

    def _update_grids(self) -> bool:
        if self.grid_revision == self.engine.grid_revision:
            return False
        before = self._grids
        self._grids, self.grid_revision = self.engine.grids(), self.engine.grid_revision
        self._revision += self._grids != before
        return self._grids != before
