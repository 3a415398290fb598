"""From `RULE=A,B` to each variant's complete rules."""

import json
import math
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import product
from operator import getitem
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.game import Conditions, Game
from orchestrator.text import did_you_mean
from orchestrator.tournament.options import make_conditions

MAX_VARIANTS = 32
MAX_TEXT = 1000  # characters of one --set, or of a name
UNCHANGED = "current rules"

Changes = str | Sequence[str] | Mapping[str, Any]  # as --set has them, or each rule's values
Variants = Mapping[str, Mapping[str, Any]]  # by name, the value of each rule that differs


def combinations_of(changes: Changes) -> Variants:
    if isinstance(changes, Mapping):
        listed = [(rule, _as_list(values)) for rule, values in changes.items()]
    else:
        listed = [_parse(text) for text in ([changes] if isinstance(changes, str) else changes)]
    rules = [rule for rule, _ in listed]
    for rule in rules:
        if [other.lower() for other in rules].count(rule.lower()) > 1:
            raise ArenaError(f"{rule} is set twice. Give its values together: {rule}=A,B.")
    _check_count(math.prod(len(values) for _, values in listed))
    variants = {}
    for values in product(*(values for _, values in listed)) if listed else ():
        variant = dict(zip(rules, values, strict=True))
        variants[", ".join(f"{rule}={json.dumps(v)}" for rule, v in variant.items())] = variant
    return variants


def conditions_of(game: Game, base: Conditions, variants: Variants) -> dict[str, Conditions]:
    """By name, the reference first. A lone variant is compared with the rules as they are."""
    _check_count(len(variants))
    names: dict[Conditions, str] = {}
    for name, changes in variants.items():
        rules = json.loads(base.rules)
        for rule, value in changes.items():
            rules = _changed(game, rules, rule, value)
        names.setdefault(replace(base, rules=_load(game, rules, name)), name)
    if len(names) < 2:
        names = {base: UNCHANGED} | names
    if len(names) < 2:
        raise ArenaError("These are the rules as they are. Give a value that differs, or two.")
    return {name: conditions for conditions, name in names.items()}


def _as_list(values: Any) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        values = [values]
    return [value.item() if hasattr(value, "item") else value for value in values]  # NumPy's


def _parse(text: str) -> tuple[str, list[Any]]:
    rule, _, rest = text.partition("=")
    values = []
    if len(text) <= MAX_TEXT and rule.strip():
        with suppress(ValueError, RecursionError):
            values = msgspec.json.decode(f"[{rest.strip().strip(',')}]")
    if not values:
        raise ArenaError(
            f"Cannot read --set {text[:80]!r}. Write a rule and its values, as JSON and with "
            f"commas between, in at most {MAX_TEXT:,} characters: units.archer.maxHp=40,50."
        )
    return rule.strip(), values


def _check_count(count: int) -> None:
    if count > MAX_VARIANTS:
        raise ArenaError(f"That makes {count:,} variants; the limit is {MAX_VARIANTS}.")


def _changed(game: Game, rules: dict[str, Any], rule: str, value: Any) -> dict[str, Any]:
    *parents, key = map(str.strip, rule.split("."))
    table, path = rules, list[str]()
    for step in parents:
        path.append(_spelled(step, table))
        if path[-1] not in table:
            raise ArenaError(f"There is no rule {'.'.join(path)}. {did_you_mean(step, table)}")
        if not isinstance(table := table[path[-1]], dict):
            raise ArenaError(f"There is no rule {rule}: {'.'.join(path)} has no parts.")
    key = _spelled(key, table)
    if key not in table:
        # Only the game knows if this is a mistake, or an entry that may be absent, like a bonus.
        change = {key: value}
        for step in reversed(path):
            change = {step: change}
        if not path or key not in reduce(getitem, path, json.loads(_load(game, change, rule))):
            raise ArenaError(f"There is no rule {rule}. {did_you_mean(key, table)}")
    table[key] = value
    return rules


def _spelled(key: str, table: Mapping[str, Any]) -> str:
    return next((known for known in table if known.lower() == key.lower()), key)


def _load(game: Game, rules: dict[str, Any], name: str) -> str:
    """The game checks them as it would a --rules file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rules.json")
        path.write_text(json.dumps(rules))
        try:
            return make_conditions(game, path).rules
        except ArenaError as error:
            raise ArenaError(str(error).replace(str(path), name)) from None
