"""The playable rules that are nearest to a catalog from the real game."""

from typing import Any

from core_ext.tinyhold.names import BUILDING_NAMES, COMMAND_NAMES, GOODS_NAMES, UNIT_NAMES
from core_ext.tinyhold.rules import RuleBook
from orchestrator.tinyhold.rules import OPTIONAL, Catalog, load_rules

_WORDS = {"trains": UNIT_NAMES, "commands": COMMAND_NAMES}


def nearest_rules(given: Catalog) -> tuple[Catalog, list[str]]:
    """The complete catalog, and a phrase for each value that had to change.

    Unknown keys and names are left out, since a view could not show such entities to a bot.
    """
    changes: list[str] = []
    defaults = load_rules()
    abilities = {
        "attack": defaults["units"]["warrior"]["attack"],
        "heal": defaults["units"]["monk"]["heal"],
    }

    def shaped(default: Any, value: Any, key: str, path: str) -> Any:
        if key in abilities and value is None:
            return None
        if key in abilities and isinstance(value, dict):
            default = default or abilities[key]
        if not _is_like(default, value) or (key == "carries" and value not in GOODS_NAMES):
            if key in OPTIONAL:
                return default if OPTIONAL[key] is None else OPTIONAL[key]
            if not path.startswith("arena"):
                changes.append(f"{path} as in the default rules")
            return default
        if key == "bonusDamage":
            victims = UNIT_NAMES + BUILDING_NAMES
            return {name: n for name, n in value.items() if name in victims and _is_like(0, n)}
        if isinstance(value, list):
            return [word for word in value if word in _WORDS[key]]
        if not isinstance(value, dict):
            return value
        return {
            name: shaped(part, value.get(name, ...), name, f"{path}.{name}".lstrip("."))
            for name, part in default.items()
        }

    catalog = shaped(defaults, given, "", "")
    RuleBook(catalog, changes)
    return catalog, changes


def _is_like(default: Any, value: Any) -> bool:
    if type(default) in (int, float):
        return type(value) in (int, float) and value - value == 0  # neither infinite nor NaN
    return type(value) is type(default)
