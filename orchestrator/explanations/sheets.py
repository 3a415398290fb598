"""The tables of an explanation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby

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
    rows: Sequence[Mapping[str, object]], names: Sequence[str], tick_seconds: float
) -> dict[str, Sheet]:
    """One for both sides' numbers, and one for each count by kind, with the texts after it."""
    groups: list[list[str]] = [[]]
    for key in list(rows[0])[2:] if rows else ():
        if isinstance(rows[0][key], Mapping):
            groups.append([])
        groups[-1].append(key)

    def sheet(keys: Sequence[str]) -> Sheet:
        table = [_spread(row, keys) for row in rows]
        columns = [name for name in table[0] if any(cells[name] for cells in table)]
        lines = [
            [clock(int(str(row["tick"])) * tick_seconds), printable(names[row["side"] == 1])]
            + [str(cells[name]) for name in columns]
            for row, cells in zip(rows, table, strict=True)
        ]
        return Sheet(["Time", "Bot", *(name.replace("_", " ") for name in columns)], [lines])

    titles = ["Both sides", *(f"Their {keys[0]}" for keys in groups[1:])]
    return {
        f"{title} over time": sheet(keys)
        for title, keys in zip(titles, groups, strict=True)
        if keys
    }


def _spread(row: Mapping[str, object], keys: Sequence[str]) -> dict[str, object]:
    """A count by kind becomes a column for each kind."""
    cells: dict[str, object] = {}
    for key in keys:
        cells |= value if isinstance(value := row[key], dict) else {key: value}
    return cells


def _signed(amount: float) -> str:
    return f"{amount:+z,.0f}" if round(amount) else "0"


def _range(part: MeanAccount) -> str:
    if part.low is None or part.high is None:
        return "not measured"
    return f"{_signed(part.low)} to {_signed(part.high)}"
