"""What was found, in a form that the terminal, a notebook, a report and the live pages all draw."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from orchestrator.report.wording import Sheet

if TYPE_CHECKING:
    import pandas as pd


class Grid(NamedTuple):
    """Each bot's scores, shaded."""

    scores: pd.DataFrame
    by: Literal["opponent", "map"]  # what its columns are


class Item(NamedTuple):
    """An entry of a list, which may lead to a moment of a game or to a bot's errors."""

    text: str
    game_id: str = ""
    tick: int = 0
    failing_bot: str = ""
    error: str = ""  # it may quote source code, so pages that can be published leave it out


class Answer(NamedTuple):
    """A page shows it as a card, whose headline leads to the evidence. A terminal shows `text`."""

    question: str
    headline: str
    text: str
    page: str = ""  # one of the live pages, about `bot` and perhaps `against`
    bot: str = ""
    against: str = ""
    is_alarm: bool = False
    is_about_losses: bool = False  # a live page adds the account by which `bot` loses them


class Section(NamedTuple):
    title: str
    sheet: Sheet | None = None
    sentences: tuple[str, ...] = ()
    command: str = ""
    figures: tuple[str, ...] = ()  # by name
    sketch: str = ""  # stands for the figures in the terminal
    grid: Grid | None = None  # stands for the sheet on a page
    caveats: tuple[str, ...] = ()
    items: tuple[Item, ...] = ()
    answers: tuple[Answer, ...] = ()
