"""Gives bots, maps and conditions their labels in a run, and games their ids."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import astuple
from hashlib import blake2b
from typing import TYPE_CHECKING

from orchestrator.game import Conditions, Game, MapSource
from orchestrator.store.manifest import FrozenBot
from orchestrator.text import digest
from orchestrator.tournament.bots.code import Code
from orchestrator.tournament.bots.registry import Entrant
from orchestrator.tournament.plan import GameSpec
from orchestrator.tournament.workers.messages import Side, Task

if TYPE_CHECKING:
    from orchestrator.store.writer import Writer


def conditions_hash(game: Game, conditions: Conditions) -> str:
    return digest(game.name, game.sim_version, *astuple(conditions))


class Catalog:
    """Whatever it meets for the first time is frozen in the run before any game refers to it."""

    def __init__(self, game: Game, writer: Writer) -> None:
        self._game, self._writer, self._manifest = game, writer, writer.manifest
        self.codes: dict[str, Code] = {}
        self._sides: dict[Entrant, tuple[Side, str]] = {}
        self._maps: dict[MapSource, tuple[str, str]] = {}
        self._conditions: dict[Conditions, tuple[str, str]] = {}

    def label(self, entrant: Entrant) -> str:
        return (self._sides.get(entrant) or self._add_bot(entrant))[0].label

    def task(self, spec: GameSpec) -> Task:
        a, b, setup = spec
        side_a, key_a = self._sides.get(a) or self._add_bot(a)
        side_b, key_b = self._sides.get(b) or self._add_bot(b)
        map_label, map_key = self._maps.get(setup.map) or self._add_map(setup.map)
        hashes = self._conditions.get(setup.conditions) or self._add_conditions(setup.conditions)
        key = f"{key_a}{key_b}{map_key}{hashes[0]}{setup.seed}"
        game_id = blake2b(key.encode(), digest_size=8).hexdigest()
        return Task(game_id, (side_a, side_b), setup, map_label, *hashes)

    def _add_bot(self, entrant: Entrant) -> tuple[Side, str]:
        bots, code, settings = self._manifest.bots, entrant.code, dict(entrant.settings)
        identity = digest(entrant.name, entrant.fingerprint)
        label = next((label for label, bot in bots.items() if bot.identity == identity), None)
        self._writer.save_archive(code.digest, code.archive)
        if label is None:
            # Frozen from another folder, the same code is laid out otherwise than its one archive.
            details = next(
                (b.details for b in bots.values() if b.code == code.digest), code.details
            )
            wanted = f"{entrant.name}@{entrant.origin}" if entrant.origin else entrant.name
            label = _unused(wanted, entrant.fingerprint, bots)
            bots[label] = FrozenBot(
                entrant.base,
                entrant.fingerprint,
                identity,
                settings,
                code.kind,
                code.digest,
                details,
                code.repeatable,
            )
            self._writer.save_manifest()
        self.codes[code.digest] = code
        side = Side(label, entrant.fingerprint, code.digest, settings, code.repeatable)
        return self._sides.setdefault(entrant, (side, identity))

    def _add_map(self, source: MapSource) -> tuple[str, str]:
        maps, key = self._manifest.maps, digest(*source.identity)
        label = next((name for name in maps if maps[name].identity == source.identity), None)
        if label is None:
            maps[label := _unused(source.name, key, maps)] = source
            self._writer.save_manifest()
        return self._maps.setdefault(source, (label, key))

    def _add_conditions(self, conditions: Conditions) -> tuple[str, str]:
        key = conditions_hash(self._game, conditions)
        if key not in self._manifest.conditions:
            self._manifest.conditions[key] = conditions
            self._writer.save_manifest()
        return self._conditions.setdefault(conditions, (key, digest(conditions.rules)))


def _unused(name: str, version: str, taken: Container[str]) -> str:
    labels = (name, f"{name}~{version[:6]}", f"{name}~{version}")
    return next(label for label in labels if label not in taken)
