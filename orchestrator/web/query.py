"""What an address asks for. All pages share these parameters, and each reads what it needs."""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from msgspec.structs import astuple, replace

from orchestrator.errors import ArenaError
from orchestrator.game import Outcome

Minutes = Annotated[float, msgspec.Meta(ge=0, le=1e9)]


class BadQuery(ArenaError):
    pass


class NotFound(ArenaError):
    pass


class Query(msgspec.Struct, frozen=True):
    bot: str = ""
    variant: str = ""  # the letter of a study's subset
    against: str = ""  # the version that `bot` is compared with
    id: str = ""  # of a game or a figure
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
        """An empty value is as good as none, since forms send their empty fields.

        Others add parameters of their own to links, so only a slip of the pen is refused.
        """
        for name in given.keys() - cls.__struct_fields__:
            if meant := difflib.get_close_matches(name.lower(), cls.__struct_fields__, 1, 0.8):
                raise BadQuery(f"An address has no parameter {name!r}. Did you mean {meant[0]!r}?")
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
