"""The second check: an earlier version repeats one of its stored games."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from orchestrator.game import ReplaysOpponents
from orchestrator.store.records import GameRow
from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.bots.seats.built_in import installed_class
from orchestrator.tournament.bots.seats.host import Seated, allowance_of, generators_kept
from orchestrator.tournament.bots.seats.unfrozen_files import check_game
from orchestrator.tournament.bots.versions.first_game import (
    MIN_TICKS,
    WHOLE_SECONDS,
    Checker,
    is_steady,
)

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun

BY_A_LIMIT = ("timed out", "MemoryError", "signal 9", "signal 15")


class _StoredGame(NamedTuple):
    row: GameRow
    side: int  # the bot's
    error: str | None
    think_seconds: float


class SecondCheck(NamedTuple):
    run: StoredRun
    checker: Checker
    load: Callable[[str], FrozenVersion]  # an opponent, by its label
    # A forfeit by a time or memory limit may be due to a different limit or a busy machine. It
    # counts only on resuming a run, where a new version gets those games played again.
    counts_limits: bool

    def find_change(self, name: str, frozen: FrozenVersion, key: str) -> str | None:
        """Say how it plays differently from the run's version `key`; None if it does not."""
        if installed_class(frozen):
            return None
        bots, notify = self.run.manifest.bots, self.checker.notify
        labels = {label for label, bot in bots.items() if bot.code == key}
        game = self._choose_game(labels)
        if not (frozen.repeatable and all(bots[label].repeatable for label in labels)):
            is_forfeit = game and game.error and self.counts_limits and not frozen.realtime
            if game and is_forfeit and is_steady(lambda: self._play(name, frozen, game)[1], False):
                return f"it no longer forfeits game {game.row.game_id}"
            notify(f"{name} is unrepeatable, so it cannot be checked against its stored games.")
            return None
        if game and (found := self._play(name, frozen, game)) != self._expected(name, game):
            if not is_steady(lambda: self._play(name, frozen, game), found):
                notify(f"{name} plays one game in different ways, and cannot be checked.")
                return None
            what = "no longer forfeits" if game.error and not found[1] else "does not repeat"
            return f"it {what} game {game.row.game_id}"
        agrees = frozen.version.agrees_with(self.run.manifest.versions[key])
        return None if agrees else "its first game differs"

    def _choose_game(self, labels: set[str]) -> _StoredGame | None:
        """A game that the bot forfeited, or else its longest."""
        import pyarrow as pa  # here, since it is slow to import
        import pyarrow.compute as pc

        run = self.run
        bots, wanted = run.game_columns(["bot_a", "bot_b"]), pa.array(labels, pa.string())
        as_a, as_b = (pc.is_in(column, wanted) for column in bots.columns)
        if not pc.any(played := pc.or_(as_a, as_b)).as_py():
            return None
        games = run.game_columns(["game_id", "score_a", "outcome", "ticks", "conditions"])
        games = games.append_column("side", pc.if_else(as_a, 0, 1)).filter(played)
        by_the_clock = [key for key, given in run.manifest.conditions.items() if given.realtime]
        games = games.filter(~pc.field("conditions").isin(pa.array(by_the_clock, pa.string())))
        has_lost = pc.field("score_a") + pc.field("side") != 1
        has_forfeited = (pc.field("outcome") == "forfeit") & has_lost
        longest = games.filter(~has_forfeited).sort_by([("ticks", "descending")])
        for game in (*games.filter(has_forfeited)[:1].to_pylist(), *longest[:1].to_pylist()):
            seats = run.rows("players", game["game_id"]).to_pylist()[game["side"] :: 2]
            error = next(filter(None, (seat["error"] for seat in seats)), None)
            if self.counts_limits or not any(sign in (error or "") for sign in BY_A_LIMIT):
                seconds = sum(seat["think_seconds"] for seat in seats)
                return _StoredGame(run.row(game["game_id"]), game["side"], error, seconds)
        return None

    def _ticks(self, game: _StoredGame) -> int:
        """How much of the game is repeated. A very slow bot repeats only its start."""
        if game.error or not isinstance(self.checker.game, ReplaysOpponents):
            return game.row.ticks
        share = WHOLE_SECONDS / max(game.think_seconds, WHOLE_SECONDS)
        return min(max(int(share * game.row.ticks), MIN_TICKS), game.row.ticks)

    def _expected(self, name: str, game: _StoredGame) -> tuple[str, bool]:
        row, ticks = game.row, self._ticks(game)
        if ticks == row.ticks:
            return row.state_hash, game.error is not None
        self.checker.notify(
            f"{name} is slow, so only {ticks / row.ticks:.0%} of a stored game is repeated."
        )
        setup, commands = self.run.setup_of(row), self.run.commands(row.game_id)
        return self.checker.game.replay_hash(setup, commands, ticks), False

    def _play(self, name: str, frozen: FrozenVersion, game: _StoredGame) -> tuple[str, bool]:
        """The final state hash, and whether the bot failed."""
        checker, row, setup = self.checker, game.row, self.run.setup_of(game.row)
        if replays := isinstance(checker.game, ReplaysOpponents):
            limit = min(self._ticks(game) + bool(game.error), setup.conditions.max_ticks)
            if limit == 0:  # the opponent forfeited at once
                return row.state_hash, False
            setup = replace(setup, conditions=replace(setup.conditions, max_ticks=limit))
        limits = checker.limits if game.error else checker.lenient_limits
        allowance = allowance_of(limits) if game.error else checker.lenient_allowance
        with ExitStack() as exits, generators_kept():
            seats: list[Seated | None] = []
            for slot, label in enumerate([row.bot_a, row.bot_b] * (1 + setup.conditions.teams)):
                is_own = slot % 2 == game.side
                if replays and not is_own:
                    seats.append(None)
                    continue
                version = (name, frozen) if is_own else (label, self.load(label))
                bot = exits.enter_context(closing(checker.host.load(*version, limits, allowance)))
                seats.append(Seated(bot, self.run.manifest.bots[label].settings))
            played, aftermaths = checker.host.play(setup, seats, self.run.commands(row.game_id))
        for after in aftermaths[game.side :: 2]:
            check_game(name, frozen, after)
        return played.state_hash, any(seat.error for seat in played.seats[game.side :: 2])
