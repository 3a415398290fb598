"""What an address asks for. All pages share these parameters, and each reads what it needs."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from msgspec.structs import astuple, replace

from orchestrator.errors import ArenaError
from orchestrator.game import Outcome
from orchestrator.text import did_you_mean

Minutes = Annotated[float, msgspec.Meta(ge=0, le=1e9)]


class BadQuery(ArenaError):
    pass


class NotFound(ArenaError):
    pass


class Query(msgspec.Struct, frozen=True):
    bot: str = ""
    variant: str = ""  # the letter of a study's subset
    against: str = ""  # the version that a diff starts from
    id: str = ""  # of a game
    # The filter of games. The result and the logged value are those of `bot`.
    opponent: str = ""
    map: str = ""
    result: Literal["", "win", "draw", "loss"] = ""
    outcome: Outcome | None = None
    shortest: Minutes | None = None
    longest: Minutes | None = None
    log: str = ""  # the name of a logged value
    when: Literal["ever", "never", "last"] = "ever"
    test: Literal["at-least", "at-most", "equal"] = "at-least"
    value: str = ""
    order: Literal["newest", "oldest", "shortest", "longest"] = "newest"
    page: Annotated[int, msgspec.Meta(ge=1, le=10**9)] = 1

    @classmethod
    def parse(cls, given: Mapping[str, str]) -> Query:
        """An empty value is as good as none, since forms send their empty fields."""
        for name in given.keys() - cls.__struct_fields__:
            hint = did_you_mean(name, cls.__struct_fields__)
            raise BadQuery(f"An address has no parameter {name!r}. {hint}")
        try:
            return msgspec.convert({n: v for n, v in given.items() if v}, cls, strict=False)
        except msgspec.ValidationError as error:
            cause, name = re.split(r" - at `\$\.(\w+)`$", str(error))[:2]
            raise BadQuery(f"{name} cannot be {given[name]!r}. {cause}.") from None

    def parameters(self) -> dict[str, str]:
        """Those that differ from their defaults."""
        values = zip(self.__struct_fields__, astuple(self), astuple(Query()), strict=True)
        return {
            name: f"{value:.15g}" if isinstance(value, float) else str(value)
            for name, value, default in values
            if value != default
        }

    def but(self, **changes: object) -> Query:
        return replace(self, **changes)

    def of_bot(self) -> Query:
        return Query(self.bot, self.variant)

    def unpaged(self) -> Query:
        """The same selection of games, however it is listed."""
        return self.but(order="newest", page=1)
