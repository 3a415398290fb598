"""What the bots of every game share: declared parameters, and their failures."""

import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol, TypeVar

from orchestrator.errors import ArenaError

Number = TypeVar("Number", int, float)
Made = TypeVar("Made", bound="Parameterised")


class Parameter(NamedTuple):
    default: float
    low: float
    high: float
    doc: str


def param(default: Number, low: Number, high: Number, doc: str = "") -> Number:
    """Declare a setting in a bot's class body; `name:setting=value` overrides it."""
    return Parameter(default, low, high, doc)  # type: ignore[return-value]


class Parameterised:
    """A bot or a drill, whose class may declare settings with `param`."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        # Not in __init__, so that a subclass's __init__ need not call ours.
        made = super().__new__(cls)
        for name, parameter in cls.parameters().items():
            setattr(made, name, parameter.default)
        return made

    def __init__(self, **settings: float) -> None:
        for name, value in settings.items():
            if name not in self.parameters():
                raise ArenaError(f"{type(self).__name__} has no parameter {name!r}")
            setattr(self, name, value)

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        members = {name: value for base in cls.__mro__[::-1] for name, value in vars(base).items()}
        return {name: value for name, value in members.items() if isinstance(value, Parameter)}


class BaseBot(Parameterised):
    """The arena makes a new instance for every seat of every game."""


def make_bot(bot_class: type[Made], settings: Mapping[str, float]) -> Made:
    """The settings are in place before `__init__`, which may read them and need not take them."""
    bot: Made = bot_class.__new__(bot_class)
    for name, value in settings.items():
        setattr(bot, name, value)
    bot_class.__init__(bot)
    return bot


class Observer(Protocol):
    """It is pickled to a Python bot's own process, where it watches the bot through one game."""

    def around(self, bot: Any) -> object:
        """What the game calls in the bot's place."""

    def finish(self) -> None: ...


class Remote(BaseBot):
    """A player in another program. The game copies these attributes into its `Seat`."""

    error: str | None = None
    refused = 0  # the number of its commands that were refused
    output = ""
    cpu_seconds = 0.0


class Relayed(BaseBot):
    """Stands for a Python bot in another process, in a game that `SharesViews`."""

    def relay(self) -> None:
        """Let the bot's process run the game in shared memory, until a bot's process returns it."""
        raise NotImplementedError


class FailedElsewhere(Exception):
    """A bot has failed in its own process. The message is the full error, with any traceback."""


def account_of(failure: BaseException) -> str:
    if isinstance(failure, FailedElsewhere):
        return str(failure).rstrip()
    return "".join(traceback.format_exception(failure)).rstrip()


@contextmanager
def running_bot_code() -> Iterator[None]:
    """Turn a bot's exception into an ArenaError, outside tournaments, where it cannot forfeit."""
    try:
        yield
    except Exception as failure:
        raise ArenaError(f"The bot failed.\n{account_of(failure)}") from None
