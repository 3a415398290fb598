"""Gives bots, maps and conditions their labels in a run, and games their ids."""

from __future__ import annotations

from collections.abc import Callable, Container
from dataclasses import replace
from hashlib import blake2b
from typing import TYPE_CHECKING

from orchestrator.errors import ArenaError
from orchestrator.game import Conditions, Game, KeepsVersions, MapSource, Setup
from orchestrator.store.manifest import FrozenBot
from orchestrator.text import digest
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.plan import GameSpec
from orchestrator.tournament.workers.messages import Side, Task

if TYPE_CHECKING:
    from orchestrator.store.roster import Roster


def conditions_hash(game: Game, conditions: Conditions) -> str:
    version = game.sim_version
    if isinstance(game, KeepsVersions):
        version = game.unchanged_since(conditions)
    return digest(game.name, version, *conditions.identity)


def enrol(roster: Roster, entrant: Entrant) -> str:
    """Store a bot in a run, unless it is there already, and return its label."""
    frozen, identity = entrant.frozen, digest(entrant.name, entrant.fingerprint)
    settings = dict(entrant.settings)
    record = FrozenBot(
        entrant.base, entrant.fingerprint, identity, settings, frozen.digest, frozen.repeatable
    )
    with roster.locked():
        bots = roster.manifest.bots
        label = next((label for label, bot in bots.items() if bot.identity == identity), None)
        if label is None:
            wanted = f"{entrant.name}@{entrant.origin}" if entrant.origin else entrant.name
            label = _unused(wanted, entrant.fingerprint, bots)
        roster.add(label, record, frozen.version, frozen.archive)
    return label


class Labeller:
    """Stores each new bot, map and set of conditions in the run before any game refers to it."""

    def __init__(
        self, game: Game, roster: Roster, resume: Callable[[Entrant], FrozenVersion]
    ) -> None:
        """`resume` gives the version that a bot continues as, if the run already has its files."""
        self._resume = resume
        self._by_given_digest: dict[str, FrozenVersion] = {}
        self._game, self._roster, self._manifest = game, roster, roster.manifest
        self.versions: dict[str, FrozenVersion] = {}
        self._sides: dict[Entrant, tuple[Side, str]] = {}
        self._maps: dict[MapSource, tuple[str, str]] = {}
        self._conditions: dict[Conditions, tuple[str, str]] = {}
        self._setup: Setup | None = None

    def label(self, entrant: Entrant) -> str:
        return (self._sides.get(entrant) or self._add_bot(entrant))[0].label

    def enter(self, label: str, entrant: Entrant) -> None:
        self._roster.refresh()
        stored = self._manifest.bots.get(label)
        if stored is None or stored.fingerprint != entrant.fingerprint:
            raise ArenaError(f"{self._roster.path} has no such version of {label!r}.")
        self._seat(entrant, entrant, label)

    def task(self, spec: GameSpec) -> Task:
        a, b, setup = spec
        side_a, key_a = self._sides.get(a) or self._add_bot(a)
        side_b, key_b = self._sides.get(b) or self._add_bot(b)
        if setup is not self._setup:  # a plan's games of one setup come in a row
            self._place(setup)
        game_id = blake2b(f"{key_a}{key_b}{self._setup_key}".encode(), digest_size=8).hexdigest()
        return Task(game_id, (side_a, side_b), setup, *self._setup_labels)

    def _place(self, setup: Setup) -> None:
        map_label, map_key = self._maps.get(setup.map) or self._add_map(setup.map)
        hashes = self._conditions.get(setup.conditions) or self._add_conditions(setup.conditions)
        self._setup, self._setup_labels = setup, (map_label, *hashes)
        self._setup_key = f"{map_key}{hashes[0]}{setup.seed}"

    def _add_bot(self, given: Entrant) -> tuple[Side, str]:
        if (key := given.frozen.digest) not in self._by_given_digest:
            is_resumed = key in self._manifest.versions
            self._by_given_digest[key] = self._resume(given) if is_resumed else given.frozen
        entrant = replace(given, frozen=self._by_given_digest[key])
        return self._seat(given, entrant, enrol(self._roster, entrant))

    def _seat(self, given: Entrant, entrant: Entrant, label: str) -> tuple[Side, str]:
        frozen, settings = entrant.frozen, dict(entrant.settings)
        self.versions[frozen.digest] = frozen
        side = Side(label, entrant.fingerprint, frozen.digest, settings, frozen.repeatable)
        return self._sides.setdefault(given, (side, self._manifest.bots[label].identity))

    def _add_map(self, source: MapSource) -> tuple[str, str]:
        maps, key = self._manifest.maps, digest(*source.identity)
        label = next((name for name in maps if maps[name].identity == source.identity), None)
        if label is None:
            maps[label := _unused(source.name, key, maps)] = source
            self._roster.save_manifest()
        return self._maps.setdefault(source, (label, key))

    def _add_conditions(self, conditions: Conditions) -> tuple[str, str]:
        key = conditions_hash(self._game, conditions)
        if key not in self._manifest.conditions:
            self._manifest.conditions[key] = conditions
            self._roster.save_manifest()
        return self._conditions.setdefault(conditions, (key, digest(conditions.rules)))


def _unused(name: str, version: str, taken: Container[str]) -> str:
    labels = (name, f"{name}~{version[:6]}", f"{name}~{version}")
    return next(label for label in labels if label not in taken)
