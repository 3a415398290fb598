"""Saves what a game shows of its rules and maps, for `--rules` and `--maps`."""

import re
from collections.abc import Callable
from pathlib import Path
from statistics import median_low

import msgspec

from core_ext.tinyhold.snaps import Snapshot
from orchestrator.text import digest
from orchestrator.tinyhold.map_files import encode_layout
from orchestrator.tinyhold.nearest_rules import nearest_rules
from orchestrator.tinyhold.rules import Catalog
from orchestrator.tinyhold.wire.messages import GameStarted, Hello
from orchestrator.tinyhold.wire.terrain import layout_of

UNTOUCHED_TICKS = 100  # before anybody can have harvested
MAX_DEPOSIT = 60_000  # the most that the rules allow
DEPOSITS = {"mineGold": "goldmine", "treeWood": "tree"}


def observed_rules(hello: Hello, started: GameStarted) -> Catalog:
    """The nearest rules that the arena can play."""
    return nearest_rules(_shown_rules(hello, started))[0]


def _shown_rules(hello: Hello, started: GameStarted) -> Catalog:
    """The rules catalog, plus the amounts that it lacks, read from the first snapshot."""
    if hello.arena_rules is not None:
        return hello.rules | {"arena": hello.arena_rules}
    is_untouched = started.snapshot.tick < UNTOUCHED_TICKS
    return hello.rules | {"arena": usual_deposits(started.snapshot) if is_untouched else {}}


def usual_deposits(snapshot: Snapshot) -> dict[str, int]:
    return {
        rule: max(1, min(int(median_low(amounts)), MAX_DEPOSIT))
        for rule, kind in DEPOSITS.items()
        if (amounts := [entity.amount for entity in snapshot.entities if entity.type == kind])
    }


class Captures:
    def __init__(self, folder: Path, report: Callable[[str], None]) -> None:
        self._folder, self._report = folder, report

    def save(self, hello: Hello, started: GameStarted) -> None:
        catalog, changes = nearest_rules(_shown_rules(hello, started))
        if changes:
            self._report(f"The arena takes the game's {'; '.join(changes)}.")
        if started.snapshot.tick >= UNTOUCHED_TICKS:
            return
        rules = msgspec.json.format(msgspec.json.encode(catalog)) + b"\n"
        self._write("--rules", f"rules-{hello.rules_hash}", rules)
        housed = {entity.owner for entity in started.snapshot.entities if entity.type == "castle"}
        if housed >= {seat.slot for seat in started.slots}:
            layout = encode_layout(layout_of(started))
            self._write("--maps", f"{started.map_id}-{started.seed}", layout)
        else:
            self._report("The map is not saved, since the game shows only a part of it.")

    def _write(self, option: str, name: str, content: bytes) -> None:
        """Never overwrite a file, or save the same content twice (as for a fixed map's seeds)."""
        stem = re.sub(r"[^A-Za-z0-9-]", "_", name)[:100]
        path = self._folder / f"{stem}.json"
        try:
            if any(_holds(saved, content) for saved in self._folder.glob("*.json")):
                return
            if path.exists():
                path = self._folder / f"{stem}-{digest(content)[:8]}.json"
            self._folder.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            self._report(f"Saved for {option}: {path}")
        except OSError as error:
            self._report(f"Cannot save {path}: {error.strerror}.")


def _holds(path: Path, content: bytes) -> bool:
    return path.stat().st_size == len(content) and path.read_bytes() == content
