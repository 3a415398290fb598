"""Reads the game's messages, and passes over the parts that we cannot use (section 5)."""

import json
from contextlib import suppress
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

import msgspec

T = TypeVar("T")

_fields = cache(msgspec.structs.fields)


def read(data: bytes | msgspec.Raw, kind: type[T]) -> T:
    """Raises ValueError if a part that `kind` cannot do without is missing.

    A fraction is rounded where a whole number is expected. An optional field that has another shape
    than ours counts as absent, and so does such an item of a list.
    """
    try:
        return msgspec.json.decode(data, type=kind)
    except msgspec.DecodeError:
        # Unlike msgspec, this parser takes all that JavaScript can write, such as half an emoji.
        return cast(T, _fitted(json.loads(bytes(data)), kind))


def _fitted(value: Any, kind: Any) -> Any:
    if kind is msgspec.Raw:
        return msgspec.Raw(json.dumps(value).encode())
    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, ValueError) as error:
        cause = str(error)
    if isinstance(kind, UnionType):
        [wanted] = set(get_args(kind)) - {NoneType}
        return _fitted(value, wanted)
    if kind is int and isinstance(value, float) and value - value == 0:  # neither infinite nor NaN
        return round(value)
    if get_origin(kind) is list and isinstance(value, list):
        items = []
        for item in value:
            with suppress(ValueError):
                items.append(_fitted(item, *get_args(kind)))
        return items
    if isinstance(kind, type) and issubclass(kind, msgspec.Struct) and isinstance(value, dict):
        return _fitted_struct(value, kind)
    raise ValueError(cause)


def _fitted_struct(value: dict[str, Any], kind: type[msgspec.Struct]) -> msgspec.Struct:
    found = {}
    for field in _fields(kind):
        if field.encode_name in value or field.required:
            try:
                found[field.name] = _fitted(value.get(field.encode_name), field.type)
            except ValueError as error:
                if field.required:
                    raise ValueError(f"{field.encode_name}: {error}") from None
    return kind(**found)
