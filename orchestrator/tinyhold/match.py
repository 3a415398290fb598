"""One game of TinyHold in this process: to play, step, stage or clone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from core_ext.tinyhold import forward_model, staging
from core_ext.tinyhold.engine import Engine
from core_ext.tinyhold.entity import Entity
from core_ext.tinyhold.layout import Layout
from core_ext.tinyhold.referee import Referee
from core_ext.tinyhold.replay_clone import clone_without_future_commands
from core_ext.tinyhold.snapshot import SnapshotWriter
from core_ext.tinyhold.view import View
from orchestrator.errors import ArenaError
from orchestrator.game import check_seed
from orchestrator.match import TO_THE_END, BaseMatch, made_bots
from orchestrator.tinyhold.bot import Bot
from orchestrator.tinyhold.maps import blank_layout, blank_size, find_map, make_layout
from orchestrator.tinyhold.rules import Catalog, load_rules, rule_book
from orchestrator.tinyhold.setups import engine_for

if TYPE_CHECKING:
    from orchestrator.replay.replay import Replay
    from orchestrator.store.stored_run import StoredRun
    from orchestrator.tinyhold.arrays import Arrays

DEFAULT_MAP = "random-forest-96"
DEFAULT_MAX_TICKS = 36_000  # about twenty minutes of game time

Bots = Sequence[Bot | type[Bot] | str | Path | None]


class Match(BaseMatch[Engine]):
    """Even slots are team 0 and odd slots team 1. A slot whose bot is None waits for commands."""

    __slots__ = ("_bots", "_referee", "_snapshots")

    def __init__(
        self,
        map: str | Layout = DEFAULT_MAP,
        seed: int = 0,
        *,
        bots: Bots | None = None,
        players: int = 2,
        rules: str | Path | Catalog | None = None,
        max_ticks: int = DEFAULT_MAX_TICKS,
        online: bool = False,
    ) -> None:
        if isinstance(bots, str):
            raise ArenaError(f"`bots` is a list with an item for each slot, not the text {bots!r}.")
        check_seed(seed)
        players = len(bots) if bots else players
        if isinstance(map, str) and (size := blank_size(map)):
            map, rules = blank_start(size, players, load_rules(rules))
        elif isinstance(map, str):
            map = make_layout(find_map(map), seed, players)
        book = rule_book(msgspec.json.encode(load_rules(rules)).decode()) if rules else rule_book()
        self._adopt(Engine(book, map, seed, max_ticks, online), bots)

    @classmethod
    def of(cls, engine: Engine, bots: Bots | None = None) -> Match:
        match = cls.__new__(cls)
        match._adopt(engine, bots)
        return match

    @classmethod
    def from_view(cls, view: View, bots: Bots | None = None, seed: int = 0) -> Match:
        """A fork of the game to think ahead in. It holds only what the view shows."""
        return cls.of(forward_model.fork_from_view(view, seed), bots)

    @staticmethod
    def load(run: StoredRun | str | Path, game_id: str, tick: int | None = None) -> StoredMatch:
        """A stored game as its bots saw it at that tick. None of their code is executed."""
        match = StoredMatch(run, game_id)
        return match if tick is None else match.seek(tick)

    def _adopt(self, engine: Engine, bots: Bots | None) -> None:
        self.engine, self._bots = engine, made_bots("tinyhold", bots, engine.seed) if bots else []
        self._referee = Referee(engine, self._bots) if bots else None
        self._snapshots: SnapshotWriter | None = None

    def __getstate__(self) -> tuple[Any, ...]:
        from orchestrator.tournament.bots.in_process import files_of

        # The bots' files come first, so that they are imported before their classes are looked up.
        attributes = getattr(self, "__dict__", {})
        return files_of(self._bots), self.engine, self._bots, self._referee, attributes

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, self.engine, self._bots, self._referee, attributes = state
        self._snapshots = None
        for name, value in attributes.items():
            setattr(self, name, value)

    def _seated(self) -> Referee:
        if self._referee is None:
            self._referee = Referee(self.engine, [None] * self.engine.players)
        return self._referee

    def clone(self, bots: Bots | None = None) -> Match:
        """An independent copy, with its queued commands but with bots of its own."""
        return self.of(self.engine.clone(), bots)

    @property
    def bots(self) -> list[Bot | None]:
        return list(self._bots)

    def worth(self, team: int) -> int:
        """What a team's units, queues and buildings cost, in gold plus wood, less their damage."""
        return forward_model.team_worth(self.engine, team)

    def view(self, slot: int) -> View:
        """What that slot's bot sees. It follows the game, and orders can be given through it."""
        if slot not in range(self.engine.players):
            raise ValueError(f"a game of {self.engine.players} has no slot {slot}")
        return self._seated().views[slot]

    def command(self, slot: int, command: Mapping[str, Any]) -> str | None:
        """Give a command in the Bot API's form; returns None, or the error code."""
        return self.engine.submit(slot, dict(command))

    def snapshot(self) -> dict[str, Any]:
        """The state as the Bot API's Snapshot."""
        if self._snapshots is None:
            self._snapshots = SnapshotWriter(self.engine)
        return msgspec.json.decode(self._snapshots.encode(), type=dict[str, Any])

    def arrays(self) -> Arrays:
        """The state as NumPy arrays, which are copies."""
        from orchestrator.tinyhold.arrays import arrays_of

        return arrays_of(self)

    def watch(self, ticks: int | None = None) -> Replay:
        """Like `step`, or by default `play`, but returns a replay of what happened."""
        from orchestrator.tinyhold.painter import film_match

        return film_match(self, self._names(), TO_THE_END if ticks is None else ticks)

    def _names(self) -> tuple[str, str]:
        a, b = (
            " + ".join(dict.fromkeys(_name_of(bot) for bot in self._bots[team::2] if bot))
            for team in (0, 1)
        )
        return a or "team 0", b or "team 1"

    def _repr_png_(self) -> bytes | None:
        return self.watch(0).picture(self.tick, size=600)._repr_png_()

    def place(self, what: str, slot: int, tile: tuple[int, int], hp: int | None = None) -> int:
        """Add a unit, or a finished building from its top left tile, for free; returns its id."""
        entity_id = staging.place(self.engine, what, slot, *tile, hp)
        self._update_views()
        return entity_id

    def remove(self, actor: Entity | int) -> None:
        """Take a unit or a building off the map."""
        staging.remove(self.engine, actor.id if isinstance(actor, Entity) else actor)
        self._update_views()

    def set_resources(self, slot: int, gold: int, wood: int) -> None:
        staging.set_goods(self.engine, slot, gold, wood)
        self._update_views()

    def _update_views(self) -> None:
        for view in self._referee.views if self._referee else ():
            view.update()


def blank_start(size: int, players: int, rules: Catalog) -> tuple[Layout, Catalog]:
    """A blank map, and rules under which it begins without pawns."""
    layout = blank_layout(size, players, max(rules["buildings"]["castle"]["size"].values()))
    return layout, rules | {"start": rules["start"] | {"pawns": 0}}


def _name_of(bot: object) -> str:
    """A frozen bot is known by the name that it was given."""
    return str(getattr(bot, "frozen_name", type(bot).__name__))


class StoredMatch(Match):
    """It steps by the stored commands. To change what happens, take a `clone`."""

    def __init__(self, run: StoredRun | str | Path, game_id: str) -> None:
        # Imported here, since every bot imports this module, and these are slow.
        from orchestrator.replay.stored import check_hash
        from orchestrator.store.stored_run import StoredRun

        run = run if isinstance(run, StoredRun) else StoredRun(Path(run).expanduser())
        if run.manifest.game != "tinyhold":
            raise ArenaError(f"{run.path} is a run of {run.manifest.game!r}, another game.")
        self.row = run.row(game_id)
        self._setup, self._commands = run.setup_of(self.row), run.commands(self.row.game_id)
        check_hash(self.row, run.game.replay_hash(self._setup, self._commands, self.row.ticks))
        self._first_tick = engine_for(
            self._setup, self._commands
        ).tick  # of a drill, it may be late
        self.seek(self._first_tick)

    def seek(self, tick: int) -> StoredMatch:
        """Go to any tick, forwards or back. Views taken before stay where they were."""
        first, last = self._first_tick, self.row.ticks
        if not first <= tick <= last:
            raise ArenaError(f"The game has ticks {first} to {last}, and no tick {tick}.")
        self._adopt(engine_for(self._setup, self._commands), None)
        self.engine.advance(tick)
        self._untouched = self._fingerprint()
        return self

    def step(self, ticks: int = 1) -> StoredMatch:
        if self._fingerprint() != self._untouched:
            raise ArenaError(
                "This stored game was given orders or pieces. `seek` goes back to what happened, "
                "and `clone` gives a Match that can be changed."
            )
        super().step(min(ticks, self.row.ticks - self.tick))
        self._untouched = self._fingerprint()
        return self

    def clone(self, bots: Bots | None = None) -> Match:
        """The position without the stored commands still to come, for other bots or orders."""
        return Match.of(clone_without_future_commands(self.engine), bots)

    def _fingerprint(self) -> tuple[object, ...]:
        return self.state_hash, *map(self.engine.record, range(self.engine.players))

    def _names(self) -> tuple[str, str]:
        return self.row.bot_a, self.row.bot_b
