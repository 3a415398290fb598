"""Notices when the server has not fired a round that the client has counted as spent.

The original server times the cooldown by its own clock, and silently ignores a fire that is early.
"""

from dataclasses import dataclass

from core_ext.tuxanci import names, staging
from core_ext.tuxanci.engine import Engine

ECHO_TICKS = 8  # how long after a shot the server may report it
GUN, BONUS, AMMO = 7, 8, 9  # places in the fields of `newtux`
# The shots or mines that one round gives, and the ticks over which they leave.
_VOLLEYS = {
    names.DUAL: (2, 0),
    names.SCATTER: (5, 0),
    names.TOMMY: (10, 20),
    names.LASER: (100, 10),
}


@dataclass
class Round:
    gun: int
    shots: int
    due: int  # the tick by which all of its shots are reported
    reported: int = 0
    is_counted: bool = True  # our own count of rounds includes it, and the server has not given one


class SpentRounds:
    """Of the tux in slot 0."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._rounds: list[Round] = []

    @property
    def is_quiet(self) -> bool:
        """Whether no shots of an earlier round are still to come."""
        return not self._rounds

    def note_fire(self, before: tuple[int, ...], delay: int) -> None:
        """Call it after each tick, with the tux's fields from before that tick."""
        gun = before[GUN]
        if self._engine.tux_fields(0)[AMMO + gun] < before[AMMO + gun]:
            shots, ticks = _VOLLEYS.get(gun, (1, 0))
            shots *= 4 if before[BONUS] == names.FOUR_WAY and gun != names.MINES else 1
            self._rounds.append(Round(gun, shots, self._engine.tick + ticks + delay + ECHO_TICKS))

    def note_shot(self) -> None:
        """The server has reported a new shot or mine of ours."""
        if waiting := next((one for one in self._rounds if one.reported < one.shots), None):
            waiting.reported += 1

    def note_count(self) -> None:
        """The server has said how many rounds we have."""
        for one in self._rounds:
            one.is_counted = False

    def refund(self) -> None:
        """Give back each round of which the server has not reported half the shots in time."""
        for one in self._rounds:
            if one.due <= self._engine.tick and one.is_counted and 2 * one.reported < one.shots:
                fields = list(self._engine.tux_fields(0))
                if not fields[AMMO + one.gun]:  # the server has not switched to the next gun either
                    fields[GUN], fields[-1] = one.gun, 0
                fields[AMMO + one.gun] += 1
                staging.newtux(self._engine, tuple(fields))
        self._rounds = [one for one in self._rounds if one.due > self._engine.tick]
