"""What bots leave in a run's output/: the files that they write, and what outside bots print."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from orchestrator.store.records import Record
from orchestrator.text import digest, inert

OUTPUT = "output"
MAX_BYTES = 16 << 20  # of a bot's log file; a larger one is renamed to .old.log


def keep_output(run: Path, records: Iterable[Record]) -> None:
    for record in records:
        for slot, text in record.output:
            path = run / OUTPUT / f"{_file_name(record.seats[slot].bot)}.log"
            path.parent.mkdir(exist_ok=True)
            if path.exists() and path.stat().st_size > MAX_BYTES:
                path.replace(path.with_suffix(".old.log"))
            lines = inert(text.replace("\r\n", "\n").expandtabs().rstrip())
            with path.open("a", encoding="utf-8") as file:
                file.write(f"--- game {record.row.game_id}, slot {slot}\n{lines}\n")
        keep_written(run, record, record.row.game_id)


def keep_written(run: Path, record: Record, game: str) -> None:
    for slot, files in record.files:
        keep_files(run, record.seats[slot].bot, game if slot < 2 else f"{game}-slot{slot}", files)


def keep_files(run: Path, label: str, game: str, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        path = files_folder(run, label) / game / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def files_folder(run: Path, label: str) -> Path:
    """The bot's output folder, with a subfolder for each game in which it wrote files."""
    return run / OUTPUT / _file_name(label)


def _file_name(label: str) -> str:
    name = re.sub(r"[^A-Za-z0-9-]", "_", label)[:100]
    return name if name == label else f"{name}-{digest(label)}"
