"""What outside bots print, as one text file for each under output/."""

import re
from collections.abc import Iterable
from pathlib import Path

from orchestrator.store.records import Record
from orchestrator.text import digest, inert

MAX_BYTES = 16 << 20  # of a file; the one before it is kept as .old.log


def keep_output(run: Path, records: Iterable[Record]) -> None:
    for record in records:
        for slot, text in record.output:
            label = record.seats[slot].bot
            name = re.sub(r"[^A-Za-z0-9-]", "_", label)[:100]
            path = run / "output" / f"{name if name == label else f'{name}-{digest(label)}'}.log"
            path.parent.mkdir(exist_ok=True)
            if path.exists() and path.stat().st_size > MAX_BYTES:
                path.replace(path.with_suffix(".old.log"))
            lines = inert(text.replace("\r\n", "\n").expandtabs().rstrip())
            with path.open("a", encoding="utf-8") as file:
                file.write(f"--- game {record.row.game_id}, slot {slot}\n{lines}\n")
