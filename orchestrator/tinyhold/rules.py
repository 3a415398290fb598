"""Rules files: a whole RulesCatalog, or changes to the default one."""

import difflib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from core_ext.tinyhold.names import BUILDING_NAMES, COMMAND_NAMES, UNIT_NAMES
from core_ext.tinyhold.rules import RuleBook
from orchestrator.errors import ArenaError
from orchestrator.reading import read_json_text

Catalog = dict[str, Any]

MAX_FILE_BYTES = 1_000_000
MAX_NESTING = 16
# Keys that a whole catalog may lack, with the value that then applies, or None for the default one.
# All but `sight`, which has no effect, came with version 1.2 (section 14).
OPTIONAL = {"aim": 0, "recovery": 0, "chaseMinGain": 0, "shunRange": None, "sight": None}
_TOO_DEEP = f"they are nested more than {MAX_NESTING} levels deep"
_WORD_LISTS = {"trains": UNIT_NAMES, "commands": COMMAND_NAMES}
_DEFAULTS = Path(__file__).with_name("rules.json").read_text(encoding="utf-8")


def load_rules(source: str | Path | Catalog | None = None) -> Catalog:
    """The complete, checked catalog for a file or a dict; the default one without either."""
    if source is None:
        return _defaults()
    try:
        return _completed(source if isinstance(source, dict) else _read(Path(source)))
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        where = "" if isinstance(source, dict) else f" in {source}"
        cause = _TOO_DEEP if isinstance(error, RecursionError) else error
        raise ArenaError(f"Cannot use the rules{where}: {cause}.") from None


@lru_cache(maxsize=32)
def rule_book(catalog_json: str = _DEFAULTS) -> RuleBook:
    return RuleBook(load_rules(msgspec.json.decode(catalog_json)))


def _defaults() -> Catalog:
    return msgspec.json.decode(_DEFAULTS, type=Catalog)


def read_number(text: str) -> float:
    """Read 12.0 as 12, so that both give the same rules hash and bots get an integer."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _read(path: Path) -> Catalog:
    text = read_json_text(path, MAX_FILE_BYTES)
    document = msgspec.json.Decoder(Catalog, float_hook=read_number).decode(text)
    is_hello = document.get("type") == "hello" and isinstance(document.get("rules"), dict)
    return document["rules"] if is_hello else document


def _completed(given: Catalog) -> Catalog:
    _check_nesting(given, 0)
    defaults = _defaults()
    # A whole catalog may come from a newer game, so its unknown keys are no typing mistakes.
    whole: Catalog = _with_optional(given, defaults)
    if _covers(whole, {key: defaults[key] for key in defaults.keys() - {"arena", "protocol"}}):
        catalog = whole | {"arena": _merged(defaults["arena"], given.get("arena", {}), "arena.")}
    else:
        catalog = _merged(defaults, given, "")
    RuleBook(catalog)
    return catalog


def _check_nesting(value: Any, depth: int) -> None:
    if depth > MAX_NESTING:
        raise ValueError(_TOO_DEEP)
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_nesting(item, depth + 1)


def _with_optional(given: Any, defaults: Any) -> Any:
    if not isinstance(given, dict) or not isinstance(defaults, dict):
        return given
    lacking = {
        key: default if OPTIONAL[key] is None else OPTIONAL[key]
        for key, default in defaults.items()
        if key in OPTIONAL and key not in given
    }
    return {key: _with_optional(part, defaults.get(key)) for key, part in given.items()} | lacking


def _covers(given: Any, defaults: Any) -> bool:
    if not isinstance(given, dict) or not isinstance(defaults, dict):
        return True
    return all(
        key in given and (key == "bonusDamage" or _covers(given[key], default))
        for key, default in defaults.items()
    )


def _merged(defaults: Any, changes: Any, path: str) -> Any:
    if isinstance(changes, str) and not isinstance(defaults, str):
        with suppress(msgspec.ValidationError):  # a number in quotes
            return read_number(str(msgspec.convert(changes, float, strict=False)))
    if not isinstance(defaults, dict) or not isinstance(changes, dict):
        return changes
    known = UNIT_NAMES + BUILDING_NAMES if path.endswith("bonusDamage.") else tuple(defaults)
    for key, value in changes.items():
        if key not in known:
            raise ValueError(f"there is no rule {path}{key} ({_hint(key, known)})")
        if key in _WORD_LISTS and isinstance(value, list):
            for word in value:
                if word not in _WORD_LISTS[key]:
                    hint = _hint(word, _WORD_LISTS[key])
                    raise ValueError(f"{path}{key} has no {word!r:.40} ({hint})")
    return defaults | {
        key: _merged(defaults.get(key), value, f"{path}{key}.") for key, value in changes.items()
    }


def _hint(word: object, known: tuple[str, ...]) -> str:
    close = difflib.get_close_matches(str(word), known, n=1)
    return f"did you mean {close[0]}" if close else f"the choices are {', '.join(known)}"
