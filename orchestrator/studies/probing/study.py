"""Plays the search until its time is up, and then the confirmation."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from orchestrator.bot import Parameter
from orchestrator.errors import ArenaError, NoVerdict
from orchestrator.game import LEVEL, MAX_SEED, Setup
from orchestrator.installed import DEFAULT_GAME, installed_bots, is_built_in, load_game
from orchestrator.progress import Progress
from orchestrator.store.records import GameRow
from orchestrator.store.stored_run import StoredRun
from orchestrator.studies.forfeits import cause_of
from orchestrator.studies.options import Options
from orchestrator.studies.probing.budget import MOST_GAMES, share_out
from orchestrator.studies.probing.notes import CONFIRMATION, Finalist, Notes
from orchestrator.studies.probing.result import Probe
from orchestrator.studies.probing.search import Candidate, Search
from orchestrator.studies.probing.variation import Changes, free_parameters
from orchestrator.studies.study import Study, gauntlet_request, is_resumed, study_of
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.frozen import Settings
from orchestrator.tournament.bots.naming import BotName, split_names
from orchestrator.tournament.options import MAX_SEEDS, check_range
from orchestrator.tournament.plan import FORMATS, GameSpec, Plan, map_names

MAX_MINUTES = 1440
# Shares of the time. The search explores at first, and the rest is left for the report.
EXPLORING, SEARCHING, CONFIRMING = 0.55, 0.68, 0.26
SAVE_SECONDS = 5
RETEST_GAMES = 4  # in the search, for each earlier weakness
BASELINES = {"idle", "random"}  # built-in bots that do not try to win
HOPELESS = 30  # forfeits, after which a bot that has finished no game is given up


@contextmanager
def open_probe(
    bot: BotName | None,
    options: Options,
    against: str | Sequence[BotName],
    minutes: float,
    retest: str | os.PathLike[str] | None,
) -> Iterator[ProbeStudy]:
    began = time.monotonic()
    check_range("--minutes", minutes, 0.01, MAX_MINUTES)
    check_range("--seed", options.seed, 0, MAX_SEED - 2 * MAX_SEEDS)
    game, words = load_game(options.game), _condition_options(options)
    earlier = None if retest is None else Probe(StoredRun(Path(retest).expanduser()))
    holes = earlier.holes(words) if earlier else []
    if not (bot := bot or (earlier.notes.entry if earlier else None)):
        raise ArenaError("Name a bot to probe, or an earlier probe with --retest.")
    maps = (game.varied_maps or game.default_map) if options.maps is None else options.maps
    places = [*map_names(maps), *(hole.map_entry for hole in holes)]
    map_entries = {game.find_map(name).identity: name for name in places}
    options = replace(options, maps=list(map_entries.values()))
    named = split_names(against)
    given = [*(hole.family for hole in holes), *named]
    built_in = {name: entry for name, entry in installed_bots(game).items() if is_built_in(entry)}
    usual = [] if named else sorted(built_in.keys() - BASELINES)
    # By class, since a user's file may have the same name as one.
    entered = [bot, *given, *(built_in[name].load() for name in usual)]
    (probed, *others), plan = options.plan(entered, 1, FORMATS["gauntlet"])
    families = _families(probed, others, [*given, *usual])
    plan = replace(plan, pairs=[(probed, opponent) for opponent in families])
    request = gauntlet_request(plan)
    request |= {"--retest": [[hole.entry, hole.map_entry] for hole in holes]} if holes else {}
    with options.arena("probe") as arena:
        is_old = is_resumed(arena, plan, request, "probed")
        notes = Notes(request, arena.label(probed), plan.seeds.start + MAX_SEEDS)
        notes = study_of(arena.run(), "probe", Notes)[1] if is_old else notes
        if notes.bot != arena.label(probed):
            raise ArenaError(f"{notes.bot} no longer plays as in {arena.path}. Use another --out.")
        notes.options = words
        entries = [map_entries[source.identity] for source in plan.maps]
        study = ProbeStudy(
            arena, plan, [bot, *families.values()], entries, notes, 60 * minutes, began
        )
        known = earlier.run.manifest.bots if earlier else {}
        for hole, opponent in zip(holes, others, strict=False):
            study.retest(opponent.with_settings(known[hole.label].settings), hole)
        yield study


class ProbeStudy(Study):
    kind = "probe"

    def __init__(
        self,
        arena: Arena,
        gauntlet: Plan,
        names: Sequence[BotName],
        map_entries: Sequence[str],
        notes: Notes,
        seconds: float,
        began: float,
    ) -> None:
        super().__init__(arena, 0)
        self._gauntlet, self._notes, self._map_entries = gauntlet, notes, map_entries
        self._bot, self._families = gauntlet.pairs[0][0], [bot for _, bot in gauntlet.pairs]
        self._names, self._seconds, self._began = names[1:], seconds, began - notes.searched
        self._opponents: dict[tuple[int, Changes], Entrant] = {}
        self._first_result: tuple[float, int] | None = None  # its time, and the games by then
        self._forfeits = 0  # of the probed bot
        self._retests: dict[
            Candidate, float | None
        ] = {}  # each with its score in the earlier probe
        self._numbers = {(bot.base, bot.frozen.digest): n for n, bot in enumerate(self._families)}
        bases, strongest = [bot.base for bot in self._families], arena.game.levelled_bot
        self._search = Search(
            [_to_vary(bot, bot.base == strongest) for bot in self._families],
            len(gauntlet.maps),
            gauntlet.seeds.start + len(arena),
            lambda candidate: self._opponent(candidate).fingerprint != self._bot.fingerprint,
            bases.index(strongest) if strongest in bases else None,
        )
        notes.entry = self.entry(names[0], self._bot)
        notes.families = list(map(self.entry, self._names, self._families))
        notes.maps = arena.subset(gauntlet).maps

    def retest(self, opponent: Entrant, hole: Finalist) -> None:
        """The search begins with it, and it is a finalist however it scores there."""
        if opponent.fingerprint != self._bot.fingerprint:
            maps = [source.identity for source in self._gauntlet.maps]
            place = maps.index(self.arena.game.find_map(hole.map_entry).identity)
            family = self._numbers[opponent.base, opponent.frozen.digest]
            candidate = self._candidate(family, place, opponent.settings)
            self._retests[candidate] = hole.before
            self._search.first = [*self._retests] * RETEST_GAMES

    def play(self) -> Generator[Progress, None, None]:
        notes = self._notes
        if not notes.finalists or notes.searched < SEARCHING * self._seconds:
            if notes.finalists:  # the probe is being made longer, so it needs fresh seeds again
                notes.fresh_seed += MOST_GAMES
            notes.finalists, notes.is_finished = [], False
            yield from self._play_search()
            notes.finalists = list(self._choose_finalists())
            self.save(notes, {})
        yield from self._play_confirmation()

    def _play_search(self) -> Generator[Progress, None, None]:
        search, notes = self._search, self._notes
        self.arena.notify(f"Probing {notes.bot} for about {self._seconds - notes.searched:.0f} s.")
        first_seed, asked = self._recall(), dict[int, Candidate]()
        self.save(notes, {})

        def is_over() -> bool:
            return bool(search.total.games) and self._elapsed() >= SEARCHING * self._seconds

        def specs() -> Iterator[GameSpec]:
            for seed in range(first_seed, self._gauntlet.seeds.start + MAX_SEEDS):
                if is_over():
                    return
                candidate = asked[seed] = search.ask(self._elapsed() < EXPLORING * self._seconds)
                yield self._spec(self._opponent(candidate), candidate.map, seed)

        with closing(self._checked(specs())) as games:
            for spec, row in games:
                score = row.score_a if spec.b is self._bot else 1 - row.score_a
                search.tell(asked.pop(row.seed), score, row.cpu_seconds)
                if self._elapsed() > notes.searched + SAVE_SECONDS:
                    notes.searched = self._elapsed()
                    self.save(notes, {})
                if forecast := self._forecast():
                    self.total = forecast
                    yield self.progress("Searching")
                if is_over():
                    break
        notes.searched = self._elapsed()

    def _forecast(self) -> int | None:
        """How many games there will be in all, once the pace has shown itself."""
        now = self._elapsed()
        since, done_then = self._first_result = self._first_result or (now, self.done)
        if now - since < self._seconds / 20:
            return None
        pace = (self.done - done_then) / (now - since)
        expected = self.done + math.ceil(pace * max(self._seconds - now, 0))
        return self.total if 0.9 < self.total / expected < 1.1 else expected

    def _recall(self) -> int:
        """Tell the search of the stored games, and return its next seed."""
        notes, stored = self._notes, self.arena.manifest.bots
        seed, end = self._gauntlet.seeds.start, self._gauntlet.seeds.start + MAX_SEEDS
        columns = ["bot_a", "bot_b", "map", "seed", "score_a", "cpu_seconds"]
        for row in self.arena.run().table("games", columns).to_dict("records"):
            is_first = row["bot_b"] == notes.bot
            opponent = stored[row["bot_a" if is_first else "bot_b"]]
            if (family := self._numbers.get((opponent.name, opponent.code))) is not None:
                candidate = self._candidate(family, notes.maps.index(row["map"]), opponent.settings)
                score = row["score_a"] if is_first else 1 - row["score_a"]
                self._search.tell(candidate, score, row["cpu_seconds"])
            if seed <= row["seed"] < end:
                seed = row["seed"] + 1
            self.done += 1
        return seed

    def _choose_finalists(self) -> Iterator[Finalist]:
        """Their games are counted out now, so that no result can decide when to stop."""
        search, notes = self._search, self._notes
        seconds = CONFIRMING * self._seconds * search.total.seconds / notes.searched  # of CPU
        finalists = list(dict.fromkeys([*search.finalists(), *self._retests]))
        hopeless = {one for one in finalists[1:] if not search.has_scored(one)} - {*self._retests}
        shares = share_out(finalists, search.cost, seconds, self._retests, hopeless)
        for candidate, games in shares.items():
            opponent = self._opponent(candidate)
            yield Finalist(
                notes.families[candidate.family],
                self.arena.label(opponent),
                self.entry(self._names[candidate.family], opponent),
                notes.maps[candidate.map],
                self._map_entries[candidate.map],
                games,
                self._retests.get(candidate),
            )

    def _play_confirmation(self) -> Generator[Progress, None, None]:
        notes, stored = self._notes, self.arena.manifest.bots
        opponents = [
            self._families[notes.families.index(f.family)].with_settings(stored[f.label].settings)
            for f in notes.finalists
        ]
        seeds = range(notes.fresh_seed, notes.fresh_seed + MOST_GAMES)
        specs = [
            self._spec(opponent, notes.maps.index(finalist.map), seed)
            for seed in seeds
            for opponent, finalist in zip(opponents, notes.finalists, strict=True)
            if seed - seeds.start < finalist.games
        ]
        self.total = self.done + len(specs)
        for _ in self._checked(iter(specs)):
            yield self.progress("Confirming")
        notes.is_finished = True
        pairs = [(self._bot, opponent) for opponent in opponents]
        self.save(notes, {CONFIRMATION: replace(self._gauntlet, pairs=pairs, seeds=seeds)})
        Probe(self.arena.run()).write_replays()

    def _checked(
        self, specs: Iterator[GameSpec]
    ) -> Generator[tuple[GameSpec, GameRow], None, None]:
        """As `results`, but it gives up on a bot that cannot play."""
        label = self._notes.bot
        for spec, row in self.results(specs):
            if row.outcome == "forfeit" and row.score_a != (spec.a is self._bot):
                self._forfeits += 1
                if label in self.arena.withdrawn or self._forfeits == self.done == HOPELESS:
                    cause = cause_of(self.arena.run(), row.game_id, label)
                    raise NoVerdict(f"{label} cannot be probed, since it keeps failing: {cause}.")
            yield spec, row

    def _candidate(self, family: int, map_number: int, settings: Settings) -> Candidate:
        return Candidate(family, map_number, self._search.variations[family].changes_in(settings))

    def _opponent(self, candidate: Candidate) -> Entrant:
        if (key := (candidate.family, candidate.changes)) not in self._opponents:
            self._opponents[key] = self._families[key[0]].with_settings(dict(candidate.changes))
        return self._opponents[key]

    def _spec(self, opponent: Entrant, map_number: int, seed: int) -> GameSpec:
        """A seed is played once, since its second game would tell much less than a new seed."""
        setup = Setup(self._gauntlet.maps[map_number], seed, self._gauntlet.conditions)
        a, b = (self._bot, opponent) if seed % 2 else (opponent, self._bot)
        return GameSpec(a, b, setup)

    def _elapsed(self) -> float:
        return time.monotonic() - self._began


def _families(
    probed: Entrant, opponents: Sequence[Entrant], names: Sequence[BotName]
) -> dict[Entrant, BotName]:
    """Each opponent once, with its name as given, unless it could only play as the probed bot."""
    families: dict[tuple[str, str], tuple[Entrant, BotName]] = {}
    for bot, name in zip(opponents, names, strict=True):
        if bot.fingerprint != probed.fingerprint or free_parameters(bot.parameters):
            families.setdefault((bot.base, bot.frozen.digest), (replace(bot, copy=1), name))
    if not families:
        raise ArenaError(f"{probed.name} has no opponent but itself. Name others with --against.")
    return dict(families.values())


def _to_vary(bot: Entrant, is_levelled: bool) -> dict[str, Parameter]:
    """Each starts from the bot's own setting. A lower level is only a weaker opponent."""
    return {
        name: bounds._replace(default=bot.settings.get(name, bounds.default))
        for name, bounds in bot.parameters.items()
        if not (is_levelled and name == LEVEL)
    }


def _condition_options(options: Options) -> list[str]:
    words = [] if options.game == DEFAULT_GAME else ["--game", options.game]
    if options.rules is not None:
        words += ["--rules", os.fspath(options.rules)]
    if options.max_ticks is not None:
        words += ["--max-ticks", str(options.max_ticks)]
    flags = ("teams", "online", "realtime")
    return words + [f"--{flag}" for flag in flags if getattr(options, flag)]
