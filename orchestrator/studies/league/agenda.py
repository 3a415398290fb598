"""What a league has yet to find out. When there is nothing, it is settled."""

from __future__ import annotations

from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from orchestrator.analysis.logistic import ELO_PER_LOGIT
from orchestrator.analysis.results import Flags, Floats
from orchestrator.store.league import LeagueRecord
from orchestrator.studies.league.strengths import Strengths

PODIUM = 3  # the places whose order is settled; those after the first to twice the margin
CONFIDENCE = 2.33  # standard errors, for 99% on one side, as there are many rivals and many looks
LINK = 40  # games between each level and the one below, however slow the user's bots are
# These are shares of the league's `min_games`.
GREETING = 0.004  # between a newcomer and each built-in bot, to find roughly where it stands
STYLE = 0.04  # between a leader and each style
UPSET = 0.2  # the same, while the leader seems to lose although it is rated higher
BUILT_IN = 0.2  # in all, for a built-in bot
ANCHOR = 0.05  # this is a share of the league's games, since every interval rests on the anchor

Stage = Literal["greeting", "placing", "styles", "scale", "top", "settled"]


class Need(NamedTuple):
    """Versions are numbered in the order of adding."""

    version: int
    games: float  # still lacking; infinite where that depends on their results
    opponent: int | None = None  # None for any that tells much


class Lineup:
    """A league's members as arrays."""

    def __init__(self, record: LeagueRecord) -> None:
        members = record.members
        self.names = [member.name for member in members]
        self.min_games, self.margin = record.min_games, record.margin / ELO_PER_LOGIT
        self.anchor = self.names.index(record.anchor)
        self.active = np.array([member.is_active for member in members])
        self.built_in = np.array([member.built_in for member in members])
        # The versions that the league is played for. Until there are any, that is all of them.
        added = self.active & ~self.built_in
        self.own = added if added.any() else self.active
        levels = np.array([member.level for member in members])
        self.ladder = sorted(np.flatnonzero(levels).tolist(), key=levels.__getitem__)
        self.is_handicapped = (levels > 0) & (levels < levels.max())
        self.family = np.unique([member.family for member in members], return_inverse=True)[1]
        self.parents = np.full(len(members), self.anchor)  # a family's first has the anchor
        latest: dict[str, int] = {}
        for number, member in enumerate(members):
            self.parents[number] = latest.get(member.family, self.anchor)
            latest[member.family] = number
        self.parents[self.ladder[1:]] = self.ladder[:-1]


class Agenda:
    """`stage` is the first stage that lacks games, and `needs` are those games."""

    def __init__(self, lineup: Lineup, points: Floats, start: Floats | None = None) -> None:
        self.lineup, self._points, self._start = lineup, points, start
        self.meetings = (points + points.T).round()
        self.games = self.meetings.sum(axis=1)
        self.stage: Stage = "settled"
        self.needs: list[Need] = []
        self.rivals: list[tuple[int, int]] = []  # whose order is open, in the stage "top"
        stages = self._greeting, self._placing, self._styles, self._scale, self._top
        names: tuple[Stage, ...] = "greeting", "placing", "styles", "scale", "top"
        for name, find in zip(names, stages, strict=True) if lineup.active.sum() > 1 else ():
            if needs := find():
                self.stage, self.needs = name, needs
                break

    @property
    def task(self) -> str:
        """What the next games are for."""
        names = self.lineup.names
        playing = list(dict.fromkeys(names[need.version] for need in self.needs))
        versions = " and ".join(playing) if len(playing) <= 2 else f"{len(playing):,} versions"
        if self.stage == "top":
            return "Telling {} from {}".format(*(names[version] for version in self.rivals[0]))
        return {
            "greeting": f"Placing {versions}",
            "placing": f"Placing {versions}",
            "styles": f"Trying {versions} against every style",
            "scale": f"Measuring {versions}",
            "settled": "Settled",
        }[self.stage]

    @cached_property
    def strengths(self) -> Strengths:
        return Strengths(self._points, self.lineup.parents, self._start)

    @cached_property
    def field(self) -> Flags:
        return self.strengths.field(self.lineup.active)

    @cached_property
    def _ranking(self) -> list[int]:
        order = np.argsort(-self.strengths.strength, kind="stable")
        return list(map(int, order[self._contenders[order]]))

    @property
    def _contenders(self) -> Flags:
        """The lower levels only measure the others, so their places need no settling."""
        return np.asarray(self.lineup.active & ~self.lineup.is_handicapped)

    @cached_property
    def _leaders(self) -> list[int]:
        """The podium, and the best of each family that is not built in."""
        lineup = self.lineup
        best = {lineup.family[v]: v for v in reversed(self._ranking) if not lineup.built_in[v]}
        return list(dict.fromkeys([*self._ranking[:PODIUM], *best.values()]))

    def _greeting(self) -> list[Need]:
        lineup = self.lineup
        is_new = lineup.active & ~lineup.built_in & (self.games < lineup.min_games)
        lacking = GREETING * lineup.min_games - self.meetings
        wanted = (lacking > 0) & is_new[:, None] & lineup.active & lineup.built_in
        return [Need(v, lacking[v, other], other) for v, other in np.argwhere(wanted).tolist()]

    def _placing(self) -> list[Need]:
        return self._up_to(self.lineup.min_games * ~self.lineup.built_in)

    def _styles(self) -> list[Need]:
        """Each leader meets the built-in bots, the levels near it, the podium and its parent."""
        lineup, needs = self.lineup, {}
        for leader in filter(lineup.own.__getitem__, self._leaders):
            is_style = lineup.built_in & (self._contenders | self.field[leader])
            styles = {*np.flatnonzero(is_style).tolist(), *self._ranking[:PODIUM]}
            for other in {*styles, int(lineup.parents[leader])}:
                is_upset = self._points[leader, other] < self._points[other, leader]
                is_upset &= self.strengths.expected[leader, other] > 0.5
                wanted = (UPSET if is_upset else STYLE) * lineup.min_games
                for need in self._duel(leader, other, wanted):
                    needs[frozenset((leader, other))] = need
        return list(needs.values())

    def _scale(self) -> list[Need]:
        lineup, links = self.lineup, []
        for level in lineup.ladder:
            below = int(lineup.parents[level])
            links += self._duel(level, below, LINK)
        wanted = BUILT_IN * lineup.min_games * lineup.built_in
        wanted[lineup.anchor] = max(lineup.min_games, int(ANCHOR * self.games.sum() / 2))
        return links or self._up_to(wanted)

    def _top(self) -> list[Need]:
        """The pairs in which the version behind may yet be better by more than the margin."""
        lineup, strength, needs = self.lineup, self.strengths.strength, []
        flattery = self.strengths.flattery(self.field)
        doubt = 1 / self.strengths.information + flattery
        errors = self.strengths.lead_errors(self._leaders, flattery)
        for place, (leader, error) in enumerate(zip(self._leaders, errors, strict=True)):
            margins = np.full(len(strength), 2 * lineup.margin if place < PODIUM else np.inf)
            relatives = lineup.active & (lineup.family == lineup.family[leader])
            if strength[leader] == strength[relatives].max():
                margins[relatives | (place == 0)] = lineup.margin
            lead = strength[leader] - strength
            is_open = self._contenders & (lead >= 0) & (lead + margins < CONFIDENCE * error)
            is_open &= lineup.own | lineup.own[leader] | (place == 0)
            for rival in np.flatnonzero(is_open).tolist():
                needs.append(Need(max(leader, rival, key=doubt.__getitem__), np.inf))
                self.rivals.append((leader, rival))
        return needs

    def _duel(self, version: int, other: int, wanted: float) -> list[Need]:
        lacking = wanted - self.meetings[version, other]
        can_meet = version != other and self.lineup.active[[version, other]].all()
        return [Need(version, lacking, other)] if can_meet and lacking > 0 else []

    def _up_to(self, wanted: Floats) -> list[Need]:
        lacking = (wanted - self.games) * self.lineup.active
        return [Need(v, lacking[v]) for v in np.flatnonzero(lacking > 0).tolist()]
