"""Shortens a whole snapshot to what has changed, without reading the entities that have not."""

from typing import Any

import msgspec
from msgspec import Raw

_FIELDS = msgspec.json.Decoder(dict[str, Raw])
_ITEMS = msgspec.json.Decoder(list[Raw])


class _Identified(msgspec.Struct, gc=False):
    id: int | float


_IDENTIFIED = msgspec.json.Decoder(_Identified)


class Differ:
    def __init__(self) -> None:
        self._entities: set[bytes] | None = None  # each as its JSON text

    def forget(self) -> None:
        self._entities = None

    def delta(self, snapshot: Raw) -> dict[str, Any] | None:
        """None if the snapshot must be kept whole, because it or the last one is unknown to us."""
        before, self._entities = self._entities, None
        try:
            fields = _FIELDS.decode(snapshot)
            now = set(map(bytes, _ITEMS.decode(fields["entities"])))
            changed = {_IDENTIFIED.decode(text).id: Raw(text) for text in now - (before or set())}
        except (msgspec.DecodeError, KeyError):
            return None
        self._entities = now
        if before is None:
            return None
        removed = {_IDENTIFIED.decode(text).id for text in before - now} - changed.keys()
        entities = [changed[entity] for entity in sorted(changed)]
        return {**fields, "entities": entities, "removed": sorted(removed)}
