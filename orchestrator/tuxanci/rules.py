"""What a rules file can change. The game's own numbers are fixed, as in the original."""

from pathlib import Path
from typing import Annotated

import msgspec

from orchestrator.errors import ArenaError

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
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"the file has more than {MAX_FILE_BYTES:,} bytes")
        rules = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Rules, strict=False)
        if rules.items > rules.max_items:
            raise ValueError(f"items is more than max_items, which is {rules.max_items}")
    except (OSError, ValueError, msgspec.DecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        keys = ", ".join(Rules.__struct_fields__)
        raise ArenaError(f"Cannot use the rules in {path}: {cause}. The keys are {keys}.") from None
    return rules
