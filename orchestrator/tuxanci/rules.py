"""What a rules file can change. The game's own numbers are fixed, as in the original."""

from pathlib import Path
from typing import Annotated

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.reading import read_json_text

TICK_SECONDS = 0.05
MAX_FILE_BYTES = 10_000


class Rules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    score_limit: Annotated[int, msgspec.Meta(ge=1, le=100_000)] = 10
    items: Annotated[int, msgspec.Meta(ge=0, le=200)] = 10
    max_items: Annotated[int, msgspec.Meta(ge=0, le=200)] = 20


def load_rules(path: Path | None) -> Rules:
    if path is None:
        return Rules()
    try:
        text = read_json_text(path, MAX_FILE_BYTES)
        rules = msgspec.json.decode(text, type=Rules, strict=False)
        if rules.items > rules.max_items:
            raise ValueError(f"items is more than max_items, which is {rules.max_items}")
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        keys = ", ".join(Rules.__struct_fields__)
        raise ArenaError(f"Cannot use the rules in {path}: {error}. The keys are {keys}.") from None
    return rules
