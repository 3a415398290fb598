"""Plays the search and the final test."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from orchestrator.bot import Parameter
from orchestrator.errors import ArenaError, NoVerdict
from orchestrator.game import MAX_SEED
from orchestrator.installed import load_game
from orchestrator.progress import Progress
from orchestrator.studies.forfeits import cause_of, forfeits_text
from orchestrator.studies.options import Options, check_same_conditions
from orchestrator.studies.study import Study, check_same_request, earlier_study
from orchestrator.studies.tuning.notes import TEST, Notes
from orchestrator.studies.tuning.search import Search
from orchestrator.studies.tuning.writing import Destination
from orchestrator.text import did_you_mean, digest
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.naming import BotName, split_names
from orchestrator.tournament.options import MAX_SEEDS, check_range
from orchestrator.tournament.plan import FORMATS, Plan

MAX_PARAMETERS = 100
FIRST_GAMES = 8  # for each candidate of the first generation
GROWTH = 1.1  # as candidates grow alike, it takes more games to tell them apart
TEST_OFFSET = MAX_SEEDS  # past the seeds of the longest search
# Scores are added up as whole numbers of steps, so that the order of arrival cannot change a sum.
SCORE_STEPS = 2**30

Names = str | Sequence[BotName]


@contextmanager
def open_tuning(
    bot: BotName,
    options: Options,
    against: Names,
    params: str | Sequence[str],
    games: int,
    test_games: int | None,
    write: bool,
) -> Iterator[TuningStudy]:
    check_range("--games", games, 1, MAX_SEEDS)
    test_games = math.ceil(games / 3) if test_games is None else test_games
    check_range("--test-games", test_games, 1, MAX_SEEDS)
    names = [bot, *(split_names(against) or options.drill_opponent or [bot])]
    check_range("--seed", options.seed, 0, MAX_SEED - TEST_OFFSET - MAX_SEEDS)

    def vet(bots: list[Entrant], plan: Plan) -> None:
        _generations(plan, Search(_tunable(bots[0], params), options.seed).population, games)
        if write:
            Destination(load_game(options.game), bot, bots[0].parameters)

    bots, plan = options.plan(names, 1, FORMATS["gauntlet"], vet)
    bots[1:] = [_set_apart(opponent, bots[0]) for opponent in bots[1:]]
    plan = replace(plan, pairs=[(bots[0], opponent) for opponent in bots[1:]])
    parameters = _tunable(bots[0], params)
    destination = Destination(load_game(options.game), bot, bots[0].parameters) if write else None
    search = Search(parameters, plan.seeds.start)
    generations = _generations(plan, search.population, games)
    # Against itself alone the original scores a half, which takes no games to find out.
    is_self_play = [bot.fingerprint for bot in bots[1:]] == [bots[0].fingerprint]
    is_self_play &= len(plan.sides) == 2
    test_seeds = math.ceil(test_games / ((1 if is_self_play else 2) * len(plan)))
    request = {
        "bot": [bots[0].name, bots[0].fingerprint],
        "--against": [[opponent.name, opponent.fingerprint] for opponent in bots[1:]],
        "--params": list(parameters),
        "--maps": [digest(source.name, source.content) for source in plan.maps],
        "--seed": plan.seeds.start,
    }
    with options.arena("tune") as arena:
        if earlier := earlier_study(arena):
            check_same_conditions(arena, plan.conditions)
            check_same_request(arena, earlier, request, "tuned")
        start, *others = map(arena.label, bots)
        bounds = {name: parameter[:3] for name, parameter in parameters.items()}
        notes = Notes(request, start, others, bounds, [plan.seeds.start])
        notes.is_self_play = is_self_play
        notes.drill = plan.conditions.drill.name if plan.conditions.drill else ""
        tuner = TuningStudy(arena, plan, names, search, generations, test_seeds, notes)
        tuner.destination = destination
        options.announce(arena, replace(plan, seeds=range(tuner.rounds)))
        yield tuner


class TuningStudy(Study):
    kind = "tune"
    destination: Destination | None = None  # of --write

    def __init__(
        self,
        arena: Arena,
        gauntlet: Plan,
        names: Sequence[BotName],
        search: Search,
        generations: Sequence[range],
        test_seeds: int,
        notes: Notes,
    ) -> None:
        self._gauntlet, self._names, self._notes = gauntlet, names, notes
        self._search, self._generations = search, generations
        self._bot = gauntlet.pairs[0][0]
        first = gauntlet.seeds.start + TEST_OFFSET
        self._test_seeds = range(first, first + test_seeds)
        # The total number of (candidate, seed) combinations to play.
        self.rounds = (
            search.population * sum(map(len, generations)) + (2 - notes.is_self_play) * test_seeds
        )
        super().__init__(arena, self.rounds * len(gauntlet))

    def play(self) -> Generator[Progress, None, None]:
        search, notes, generations = self._search, self._notes, self._generations
        if not len(self.arena):
            self.save(notes, {})
        for number, generation in enumerate(generations, 1):
            stage, stored = f"Generation {number} of {len(generations)}", len(self.arena)
            candidates = [self._bot.with_settings(settings) for settings in search.ask()]
            search.tell((yield from self._points(stage, candidates, generation)))
            notes.seeds.append(generation.stop)
            # Save only after new games, or rerunning a finished study would erase its findings.
            if len(self.arena) > stored:
                self.save(notes, {})

        tuned = self._bot.with_settings(search.best())
        rivals = [tuned] if notes.is_self_play else [self._bot, tuned]
        self.arena.never_withdrawn.add(self.arena.label(tuned))
        yield from self._points("Final test", rivals, self._test_seeds)
        if lost := self.arena.withdrawn.intersection(map(self.arena.label, rivals)):
            raise NoVerdict(f"The final test cannot be played: {min(lost)} hangs or crashes.")
        entrants = [tuned, *(opponent for _, opponent in self._gauntlet.pairs)]
        notes.entry, *others = map(self.entry, self._names, entrants)
        notes.tuned, notes.rivals = self.arena.label(tuned), ",".join(others)
        test = {TEST: self._plan(rivals, self._test_seeds)}
        self.save(notes, test)
        if self.destination:
            notes.writing = self._write(self.destination, tuned)
            self.save(notes, test)

    def _write(self, destination: Destination, tuned: Entrant) -> str:
        from orchestrator.studies.tuning.result import Tuning  # here, since it is slow to import

        defaults = {name: parameter.default for name, parameter in tuned.parameters.items()}
        changed = {name: value for name, value in tuned.settings.items() if value != defaults[name]}
        found = Tuning(self.arena.run())
        if not (found.improved and changed):
            return f"{destination.path} is left as it was, since the final test proves no gain."
        try:
            destination.write(changed)
        except (ArenaError, OSError) as error:
            raise ArenaError(f"{error}\nThe tuned bot is {self._notes.entry}.") from None
        changes = ", ".join(f"{name} from {defaults[name]} to {changed[name]}" for name in changed)
        return f"{destination.path} now has the tuned values: {changes}."

    def _plan(self, candidates: Sequence[Entrant], seeds: range) -> Plan:
        pairs = [(bot, opponent) for bot in candidates for _, opponent in self._gauntlet.pairs]
        return replace(self._gauntlet, pairs=pairs, seeds=seeds)

    def _points(
        self, stage: str, candidates: Sequence[Entrant], seeds: range
    ) -> Generator[Progress, None, list[float]]:
        """An opponent's forfeit counts as a draw, and a withdrawn candidate's games as losses."""
        arena, notes = self.arena, self._notes
        steps: Counter[Entrant] = Counter()
        playing = []
        for bot in candidates:
            if notes.is_self_play and bot.fingerprint == self._bot.fingerprint:
                games = len(self._plan([bot], seeds))
                steps[bot], self.done = games * SCORE_STEPS // 2, self.done + games
            else:
                playing.append(bot)
        games_played, crashes = 0, []
        # One candidate after another, since a command bot is restarted for new settings.
        specs = (spec for bot in playing for spec in self._plan([bot], seeds))
        yield self.progress(stage)
        for spec, row in self.results(specs):
            sides = [(spec.a, row.score_a), (spec.b, 1 - row.score_a)]
            (bot, score), (opponent, _) = sides if spec.a in playing else sides[::-1]
            if row.outcome == "forfeit" and score > 0:
                crashes.append((row.game_id, arena.label(opponent)))
                score = 0.5
            steps[bot] += round(SCORE_STEPS * score)
            games_played += 1
            yield self.progress(stage)
        lost = arena.withdrawn & set(notes.against)
        if lost or 0 < games_played == len(crashes):
            game_id, label = next(crash for crash in crashes if crash[1] in lost or not lost)
            counts = Counter(label for _, label in crashes)
            causes = forfeits_text(counts, {label: cause_of(arena.run(), game_id, label)})
            raise NoVerdict(f"The search cannot go on without the opponent {label}: {causes}.")
        if playing and arena.withdrawn.issuperset(map(arena.label, playing)):
            raise ArenaError(f"{notes.bot} hangs or crashes with every setting tried.")
        return [steps[bot] / SCORE_STEPS for bot in candidates]


def _set_apart(opponent: Entrant, bot: Entrant) -> Entrant:
    """Renumber an opponent that is the same bot with other settings.

    Otherwise a candidate that came to those settings would get the opponent's label.
    """
    related = opponent.base == bot.base and opponent.settings != bot.settings
    return replace(opponent, copy=opponent.copy + related)


def _tunable(bot: Entrant, wanted: str | Sequence[str]) -> dict[str, Parameter]:
    """The parameters to search, each with the bot's own setting as its default."""
    free = {name: bounds for name, bounds in bot.parameters.items() if bounds.low < bounds.high}
    if not free:
        raise ArenaError(
            f"The bot {bot.base} declares no parameter to tune. Declare one in its class, as "
            "`workers = param(12, 4, 30)`, or under `parameters` in bots.toml."
        )
    names = split_names(wanted)
    for name in names:
        if name not in free:
            hint = did_you_mean(name, free)
            raise ArenaError(f"The bot {bot.base} has no parameter {name!r} to tune. {hint}")
    chosen = {
        name: bounds._replace(default=bot.settings.get(name, bounds.default))
        for name, bounds in free.items()
        if name in names or not names
    }
    if len(chosen) > MAX_PARAMETERS:
        raise ArenaError(f"At most {MAX_PARAMETERS} parameters can be tuned. Choose with --params.")
    for name, (start, low, high, _) in chosen.items():
        if not -math.inf < low <= start <= high < math.inf:
            raise ArenaError(f"{name} of {bot.base} needs a finite range that holds its default.")
    return chosen


def _generations(gauntlet: Plan, population: int, games: int) -> list[range]:
    """The seeds of each generation. A larger budget only adds generations, so a run can grow."""
    generations: list[range] = []
    first = start = gauntlet.seeds.start
    per_seed = population * len(gauntlet)
    for number in count():
        stop = start + math.ceil(FIRST_GAMES * GROWTH**number / len(gauntlet))
        if (needed := (stop - first) * per_seed) > games:
            break
        generations.append(range(start, stop))
        start = stop
    if not generations:
        raise ArenaError(f"--games must be at least {needed:,}, for one generation of the search.")
    return generations
