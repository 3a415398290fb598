"""Plays the search and the final test."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count, islice, takewhile

from orchestrator.bot import Parameter
from orchestrator.errors import ArenaError, NoVerdict
from orchestrator.game import MAX_SEED, Setup
from orchestrator.progress import Progress
from orchestrator.replay.parting import end_alike
from orchestrator.studies.forfeits import cause_of, forfeits_text
from orchestrator.studies.options import Options
from orchestrator.studies.study import Study, gauntlet_request, is_resumed
from orchestrator.studies.tuning.notes import TEST, Notes
from orchestrator.studies.tuning.search import Search
from orchestrator.studies.tuning.writing import Destination
from orchestrator.text import counted, did_you_mean
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.naming import BotName, split_names
from orchestrator.tournament.bots.registry import tell
from orchestrator.tournament.options import MAX_SEEDS, check_range
from orchestrator.tournament.plan import FORMATS, Plan

MAX_PARAMETERS = 100
FIRST_GAMES = 8  # for each candidate of the first generation
GROWTH = 1.1  # as candidates grow alike, it takes more games to tell them apart
FEW_GENERATIONS = 8  # a search with fewer gets a warning
CHECKED_GAMES = 300  # a parameter that changes none of so many games is not written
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

    destinations = []

    def vet(bots: list[Entrant], plan: Plan) -> None:
        parameters = _tunable(bots[0], params)
        _check_budget(plan, Search(parameters, options.seed).population, games)
        if write:
            sample = Setup(plan.maps[0], plan.seeds.start, plan.conditions)
            destinations.append(Destination(options, sample, bot, bots[0].parameters))
            destinations[0].rehearse(parameters)

    bots, plan = options.plan(names, 1, FORMATS["gauntlet"], vet)
    bots[1:] = [_set_apart(opponent, bots[0]) for opponent in bots[1:]]
    plan = replace(plan, pairs=[(bots[0], opponent) for opponent in bots[1:]])
    parameters = _tunable(bots[0], params)
    search = Search(parameters, plan.seeds.start)
    costs = _generations(plan, search.population)
    generations = [seeds for seeds, _ in takewhile(lambda each: each[1] <= games, costs)]
    # Against itself alone the original scores a half, which takes no games to find out.
    is_self_play = [bot.fingerprint for bot in bots[1:]] == [bots[0].fingerprint]
    is_self_play &= len(plan.sides) == 2
    test_seeds = math.ceil(test_games / ((1 if is_self_play else 2) * len(plan)))
    request = gauntlet_request(plan) | {"--params": list(parameters)}
    with options.arena("tune") as arena:
        is_resumed(arena, plan, request, "tuned")
        start, *others = map(arena.label, bots)
        bounds = {name: parameter[:3] for name, parameter in parameters.items()}
        notes = Notes(request, start, others, bounds, [plan.seeds.start])
        notes.is_self_play = is_self_play
        notes.drill = plan.conditions.drill.name if plan.conditions.drill else ""
        tuner = TuningStudy(arena, plan, names, search, generations, test_seeds, notes)
        tuner.destination = next(iter(destinations), None)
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
            notes.writing = yield from self._write(self.destination, tuned)
            self.save(notes, test)

    def _write(self, destination: Destination, tuned: Entrant) -> Generator[Progress, None, str]:
        from orchestrator.studies.tuning.result import Tuning  # here, since it is slow to import

        defaults = {name: parameter.default for name, parameter in tuned.parameters.items()}
        changed = {name: value for name, value in tuned.settings.items() if value != defaults[name]}
        if not (Tuning(self.arena.run()).improved and changed):
            return f"{destination.path} is left as it was, since the final test proves no gain."
        unused: dict[str, float] = {}
        for name in list(changed):
            without = tuned.with_settings(unused | {name: defaults[name]})
            if len(changed) > 1 and (yield from self._play_alike(tuned, without, name)):
                unused[name] = defaults[name]
                del changed[name]
        try:
            destination.write(changed)
        except (ArenaError, OSError) as error:
            raise ArenaError(f"{error}\nThe tuned bot is {self._notes.entry}.") from None
        changes = ", ".join(f"{name} from {defaults[name]} to {changed[name]}" for name in changed)
        left = f" These made no difference to a game, and stay as they were: {', '.join(unused)}."
        return f"{destination.path} now has the tuned values: {changes}.{left * bool(unused)}"

    def _play_alike(
        self, tuned: Entrant, other: Entrant, name: str
    ) -> Generator[Progress, None, bool]:
        """Whether the first games of the final test end the same with the other bot."""
        seeds = self._test_seeds[: math.ceil(CHECKED_GAMES / len(self._gauntlet))]
        tested, twins = (list(self._plan([bot], seeds)) for bot in (tuned, other))
        stored = {id(spec): row for spec, row in self.arena.play(tested)}
        expected = {
            id(twin): stored.get(id(spec)) for spec, twin in zip(tested, twins, strict=True)
        }
        self.total = self.done + len(twins)
        for spec, row in self.results(twins):
            if not ((before := expected[id(spec)]) and end_alike(before, row)):
                return False
            yield self.progress(f"Checking {name}")
        return self.done == self.total

    def _plan(self, candidates: Sequence[Entrant], seeds: range) -> Plan:
        pairs = [(bot, opponent) for bot in candidates for _, opponent in self._gauntlet.pairs]
        return replace(self._gauntlet, pairs=pairs, seeds=seeds)

    def _points(
        self, stage: str, candidates: Sequence[Entrant], seeds: range
    ) -> Generator[Progress, None, list[float]]:
        """An opponent's forfeit counts as a draw, and so does a game in which the engine failed.

        The games that a withdrawn candidate misses count as losses.
        """
        arena, notes = self.arena, self._notes
        steps: Counter[Entrant] = Counter()
        playing = []
        for bot in candidates:
            if notes.is_self_play and bot.fingerprint == self._bot.fingerprint:
                games = len(self._plan([bot], seeds))
                steps[bot], self.done = games * SCORE_STEPS // 2, self.done + games
            else:
                playing.append(bot)
        played: Counter[Entrant] = Counter()
        crashes = []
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
            played[bot] += 1
            yield self.progress(stage)
        lost = arena.withdrawn & set(notes.against)
        if lost or 0 < played.total() == len(crashes):
            game_id, label = next(crash for crash in crashes if crash[1] in lost or not lost)
            counts = Counter(label for _, label in crashes)
            causes = forfeits_text(counts, {label: cause_of(arena.run(), game_id, label)})
            raise NoVerdict(f"The search cannot go on without the opponent {label}: {causes}.")
        if playing and arena.withdrawn.issuperset(map(arena.label, playing)):
            raise ArenaError(f"{notes.bot} hangs or crashes with every setting tried.")
        for bot in playing:
            if arena.label(bot) not in arena.withdrawn:
                steps[bot] += (len(self._plan([bot], seeds)) - played[bot]) * SCORE_STEPS // 2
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


def _generations(gauntlet: Plan, population: int) -> Iterator[tuple[range, int]]:
    """Each one's seeds, and the games up to its end. A larger budget only adds generations."""
    first = start = gauntlet.seeds.start
    for number in count():
        stop = start + math.ceil(FIRST_GAMES * GROWTH**number / len(gauntlet))
        yield range(start, stop), (stop - first) * population * len(gauntlet)
        start = stop


def _check_budget(gauntlet: Plan, population: int, games: int) -> None:
    costs = [cost for _, cost in islice(_generations(gauntlet, population), FEW_GENERATIONS)]
    if games < costs[0]:
        raise ArenaError(
            f"--games must be at least {costs[0]:,}, for one generation of the search."
        )
    if games < costs[-1]:
        allowed = counted(sum(cost <= games for cost in costs), "generation")
        tell(
            f"Warning: --games {games} allows only {allowed}, so the search will hardly move. "
            f"Give --games {costs[-1]} or more, or fewer --params, opponents or maps."
        )
