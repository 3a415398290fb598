"""What all messages are made of: points, goods, and the protocol's sets of words."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from core_ext.tinyhold import names
from core_ext.tinyhold.snaps import Snap


def one_of(title: str, words: Iterable[str | None]) -> Meta:
    """Names a set of words in the schema. msgspec does not check a text against them."""
    return Meta(title=title, extra_json_schema={"enum": list(filter(None, words))})


UnitType = Annotated[str, one_of("UnitType", names.UNIT_NAMES)]
BuildingType = Annotated[str, one_of("BuildingType", names.BUILDING_NAMES)]
ResourceType = Annotated[str, one_of("ResourceType", names.RESOURCE_NAMES)]


class Point(Snap):
    """In 256ths of a tile."""

    x: int
    y: int


class Goods(Snap):
    gold: int
    wood: int
