"""The orders of a debugged game that were not carried out."""

import json
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd

from core_ext.pen import REFUSAL
from orchestrator.game import Game, Setup
from orchestrator.replay.facts import CARRIED_OUT, HasFacts, frame_of, table_of
from orchestrator.store.records import Record
from orchestrator.text import counted

REJECTED = "rejected: "
SHOWN = 10  # orders of one kind with one fate


def failed_orders(game: Game, setup: Setup, now: Record, sides: Container[int]) -> pd.DataFrame:
    """Rows as in `Run.orders`. They include the rejected orders, which no run stores."""
    row, tables, rejected = now.row, [], []
    if isinstance(game, HasFacts):
        tables = [table_of("orders", row, game.facts("orders", setup, now.commands, row.ticks))]
    orders = frame_of("orders", tables)
    for slot, tick, name, value in now.logs.entries() if now.logs else ():
        if name == REFUSAL:
            reason, _, command = str(value).partition(" ")
            bot = now.seats[slot].bot
            rejected.append(
                [row.game_id, tick, slot, bot, _kind(command), command, REJECTED + reason]
            )
    if rejected:
        orders = pd.concat([pd.DataFrame(rejected, columns=orders.columns), orders])
    is_wanted = (orders["fate"] != CARRIED_OUT) & orders["slot"].map(lambda slot: slot % 2 in sides)
    return orders[is_wanted].sort_values("tick", kind="stable", ignore_index=True)


def lines_of(orders: pd.DataFrame, now: Record, sides: Container[int], file: Path) -> Iterator[str]:
    """For the terminal. `file` lists them all."""
    for seat in (seat for seat in now.seats if seat.slot % 2 in sides):
        own, name = orders[orders["slot"] == seat.slot], f"{seat.bot} (slot {seat.slot})"
        if len(own):
            yield f"{name} gave {counted(len(own), 'order')} that did not take effect as given:"
        for (fate, kind), alike in own.groupby(["fate", "kind"], sort=False):
            for tick, command in alike[["tick", "command"]].to_numpy()[:SHOWN]:
                yield f"  tick {tick}  {fate}  {command}"
            if len(alike) > SHOWN:
                yield f"  and {len(alike) - SHOWN:,} more of `{kind}` ({fate}), in {file}"
        if unlisted := seat.rejected_commands - int(own["fate"].str.startswith(REJECTED).sum()):
            yield f"{name} had {counted(unlisted, 'order')} rejected that cannot be listed."


def _kind(command: str) -> str:
    with suppress(ValueError, TypeError, KeyError):  # an outside bot can send anything
        return str(json.loads(command)["kind"])
    return ""
