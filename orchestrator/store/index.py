"""Which games a run holds, in twelve bytes a game."""

from binascii import a2b_hex
from collections.abc import Iterable
from itertools import count, repeat

import numpy as np
import pyarrow as pa

MERGE_EVERY = 20_000  # games


class GameIndex:
    """Maps a game's id to its position in the games table."""

    def __init__(self, game_ids: Iterable[pa.Array]) -> None:
        """Raises ValueError unless every id has 16 hexadecimal digits."""
        packed = bytearray()
        for chunk in game_ids:
            start = 16 * (ids := chunk.cast(pa.binary(16))).offset
            packed += a2b_hex(ids.buffers()[1][start : start + 16 * len(ids)])
        keys = np.frombuffer(packed, ">u8").astype(np.uint64)
        self._positions = keys.argsort().astype(np.uint32)
        self._keys = keys[self._positions]
        self._recent: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self._keys) + len(self._recent)

    def find(self, game_id: str) -> int | None:
        key = int(game_id, 16)
        at = self._keys.searchsorted(np.uint64(key))
        if at < len(self._keys) and self._keys.item(at) == key:
            return self._positions.item(at)
        return self._recent.get(key)

    def extend(self, game_ids: Iterable[str]) -> None:
        self._recent.update(zip(map(int, game_ids, repeat(16)), count(len(self))))
        if len(self._recent) >= MERGE_EVERY:
            keys = np.fromiter(self._recent, np.uint64)
            keys = keys[order := keys.argsort()]
            places = self._keys.searchsorted(keys)
            self._keys = np.insert(self._keys, places, keys)
            self._positions = np.insert(self._positions, places, len(self._positions) + order)
            self._recent = {}
