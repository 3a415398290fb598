"""The tables of an explanation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from orchestrator.explanations.causes import Cause
from orchestrator.explanations.losses import Accounts, MeanAccount
from orchestrator.replay.review import Measure, Reckoning
from orchestrator.report.wording import Sheet, percent
from orchestrator.text import clock, printable


def interval(cause: Cause) -> str:
    if cause.low is None or cause.high is None:
        return "not measured"
    return f"{percent(cause.low)} to {percent(cause.high)}"


def faults(causes: Sequence[Cause]) -> Sheet:
    def row(number: int, cause: Cause) -> list[str]:
        shares = cause.limit, cause.in_wins, cause.in_opponents
        context = ("·" if share is None else percent(share) for share in shares)
        rank = str(number) * cause.is_named
        return [rank, cause.cause, percent(cause.size), interval(cause), *context]

    rows = [row(number, cause) for number, cause in enumerate(causes, 1)]
    header = ["#", "Fault", "Size", "95% interval", "Sound up to", "In its wins", "Its opponents"]
    return Sheet(header, [list(part) for _, part in groupby(rows, lambda row: not row[0])])


def measures(names: Sequence[str], own: Sequence[Measure], enemy: Sequence[Measure]) -> Sheet:
    def cell(measure: Measure) -> str:
        over = "*" * (measure.size > measure.fault.limit)
        return f"{over}{percent(measure.size)} ({measure.amount:,.0f})"

    rows = [
        [str(number), pair[0].fault.name, *map(cell, pair), pair[0].fault.unit]
        for number, pair in enumerate(zip(own, enemy, strict=True), 1)
    ]
    return Sheet(["#", "Fault", *map(printable, names), "In brackets"], [rows])


def accounts(found: Reckoning) -> Sheet:
    rows = [[str(n), part.name, _signed(part.amount)] for n, part in enumerate(found.accounts, 1)]
    sums = [["", "their sum: the force there", _signed(found.force[0] - found.force[1])]]
    if found.trade is not None:
        sums.append(["", "trade in the battle", _signed(found.trade)])
    return Sheet(["#", "Account", "Amount"], [rows, sums])


def mean_accounts(mean: Accounts) -> Sheet:
    rows = [
        [str(n), part.account, _signed(part.amount), _range(part), f"{part.worst_in:,}"]
        for n, part in enumerate(mean.accounts, 1)
    ]
    total = ["", "their sum: the force there", _signed(mean.force), "", f"{mean.games:,}"]
    return Sheet(["#", "Account", "Mean", "95% interval", "Losses where worst"], [rows, [total]])


def grouped(heading: str, groups: Mapping[str, Accounts], whole: Accounts) -> Sheet:
    def cell(part: MeanAccount) -> str:
        margin = "" if part.high is None else f"±{part.high - part.amount:.0f}"
        return _signed(part.amount).replace(",", "") + margin

    names, rows = [part.account for part in whole.accounts], []
    for name, mean in groups.items():
        parts = {part.account: part for part in mean.accounts}
        rows.append([f"{mean.games:,}", printable(name), *(cell(parts[n]) for n in names)])
    return Sheet(["Losses", heading.capitalize(), *names], [rows])


def timelines(
    rows: Sequence[Mapping[str, Any]], names: Sequence[str], tick_seconds: float
) -> dict[str, Sheet]:
    """By their titles. A column that is empty throughout is left out."""
    labels = [[clock(row["tick"] * tick_seconds), printable(names[row["side"]])] for row in rows]
    parts, sheets = list(map(_split, rows)), {}
    for title in parts[0] if parts else ():
        table = [part[title] for part in parts]
        columns = [name for name in table[0] if any(cells[name] for cells in table)]
        lines = [
            [*label, *(str(cells[name]) for name in columns)]
            for label, cells in zip(labels, table, strict=True)
        ]
        sheets[title] = Sheet(["Time", "Bot", *(c.replace("_", " ") for c in columns)], [lines])
    return sheets


def _split(row: Mapping[str, Any]) -> dict[str, dict[str, object]]:
    """A count by kind, such as the army, begins a new sheet and has a column for each kind."""
    cells: dict[str, object] = {}
    parts = {"Both sides over time": cells}
    for key, value in row.items():
        if isinstance(value, Mapping):
            cells = parts[f"Their {key} over time"] = dict(value)
        elif key not in ("tick", "side"):
            cells[key] = value
    return parts


def _signed(amount: float) -> str:
    return f"{amount:+z,.0f}" if round(amount) else "0"


def _range(part: MeanAccount) -> str:
    if part.low is None or part.high is None:
        return "not measured"
    return f"{_signed(part.low)} to {_signed(part.high)}"
