"""The structure of the rules catalog (section 9), which is that of rules.json."""

from typing import Annotated, Any

from msgspec import defstruct

from core_ext.tinyhold.names import GOODS_NAMES
from core_ext.tinyhold.snaps import Size
from orchestrator.tinyhold.rules import load_rules
from orchestrator.tinyhold.wire.protocol.words import Goods, UnitType, one_of

# These keys hold one entry for each type, all of the same structure.
_TABLES = {"units": "Unit", "buildings": "Building", "resources": "Resource"}
# The types that an example does not show, and then each one that has been worked out.
_types: dict[str, Any] = {
    "bonusDamage": dict[str, int],
    "carries": Annotated[str, one_of("Good", GOODS_NAMES)],
    "commands": list[str],
    "cost": Goods,
    "repairCost": Goods,
    "size": Size,
    "trains": list[UnitType],
}


def _type_of(key: str, examples: list[Any]) -> Any:
    """`examples` are the values that the key has in different entries."""
    if None in examples:
        return _type_of(key, [example for example in examples if example is not None]) | None
    if key in _types:
        return _types[key]
    if not isinstance(examples[0], dict):
        return type(examples[0])
    if key in _TABLES:
        entry = _struct(f"{_TABLES[key]}Rules", list(examples[0].values()))
        return defstruct(f"{_TABLES[key]}Table", [(name, entry) for name in examples[0]])
    _types[key] = _struct(f"{key.title()}Rules", examples)
    return _types[key]


def _struct(name: str, examples: list[dict[str, Any]]) -> type:
    fields = [(key, _type_of(key, [example[key] for example in examples])) for key in examples[0]]
    return defstruct(name, fields)


_defaults = load_rules()
ArenaRules: Any = _struct("ArenaRules", [_defaults.pop("arena")])
RulesCatalog: Any = _struct("RulesCatalog", [_defaults])
