"""Turns a manifest of format 1 into one of format 2. The tables and archives need no change."""

from pathlib import Path
from posixpath import join, normpath
from typing import Any


def migrate(manifest: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept a dictionary of `details` with every bot, where format 2 has `versions`."""
    versions: dict[str, Any] = {}
    for bot in manifest.get("bots", {}).values():
        kind, details = bot.pop("kind"), bot.pop("details")
        fields = _python(details) if kind == "python" else details
        versions.setdefault(
            bot["code"], fields | {"kind": kind, "pinned": details.get("in_place", {})}
        )
    return manifest | {"format": 2, "versions": versions}


def draft_of(part: Path) -> Path:
    """Where a killed writer of format 1 left a part that it had not committed."""
    return part.with_name(f".{part.name}.draft")


def _python(details: dict[str, Any]) -> dict[str, Any]:
    homes = dict.fromkeys(details["names"], details["home"]) | details.get("away", {})
    fields = {
        "origin": details.get("origin", "."),
        "modules": {name: normpath(join(home, name)) for name, home in homes.items()},
    }
    if "main" in details:
        return fields | {"main": details["main"]}
    if "pickle" in details:
        return fields | {"pickle": "class.pickle"}
    built_in = "." if details["installed"] else ""
    return fields | {
        "module": details["module"],
        "class_name": details["class"],
        "built_in": built_in,
    }
