"""The versions of a league that is being played, and what becomes of one that cannot play."""

from orchestrator.errors import ArenaError, BotError
from orchestrator.store.league import changing_league
from orchestrator.studies.league.membership import admit
from orchestrator.text import inert
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.versions import stored
from orchestrator.tournament.bots.versions.first_game import Checker


class Entrants:
    """A version is checked when it is first to play, since most of a large league never will."""

    def __init__(self, arena: Arena, checker: Checker) -> None:
        self._arena, self._checker = arena, checker
        self._checked: dict[str, Entrant] = {}

    def get(self, name: str) -> Entrant | None:
        """None if it fails its check. The league's record then says what became of it."""
        if name not in self._checked:
            run = self._arena.run()
            try:
                entrant = stored.thaw(run, name, self._checker)
            except ArenaError as error:
                self._set_aside(name, str(error))
                return None
            if entrant.frozen.digest != run.manifest.bots[name].code:
                self._succeed(entrant)
                return None
            self._arena.enter(name, entrant)
            self._checked[name] = entrant
        return self._checked[name]

    def blame(self, error: BotError) -> None:
        """A bot that cannot play on stops a tournament, but not a league."""
        self._set_aside(error.bot, str(error))

    def set_aside_withdrawn(self) -> None:
        while self._arena.withdrawn:
            self._set_aside(self._arena.withdrawn.pop(), "It hung or crashed in game after game.")

    def _set_aside(self, name: str, problem: str) -> None:
        self._checked.pop(name, None)
        with changing_league(self._arena.path) as record:
            record.member(name).problem = problem
        self._arena.notify(inert(f"{name} is set aside, and the league goes on. {problem}"))

    def _succeed(self, entrant: Entrant) -> None:
        """A version that an upgrade has made play differently goes on under a new name."""
        with changing_league(self._arena.path) as record:
            old = record.member(entrant.base)
            new = admit(record, self._arena.roster, entrant, old.family)
            new.note = f"{old.name} after an upgrade of the arena"
            new.built_in, new.level = old.built_in, old.level
            old.retired, old.level = True, 0
            record.anchor = new.name if record.anchor == old.name else record.anchor
