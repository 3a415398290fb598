"""The JSON Schema of the protocol."""

from typing import Any

import msgspec

from orchestrator.tinyhold.wire.protocol.from_bot import BotMessage
from orchestrator.tinyhold.wire.protocol.from_game import GameMessage

Schema = dict[str, Any]


def json_schema() -> Schema:
    directions, structs = msgspec.json.schema_components([GameMessage, BotMessage])
    definitions: Schema = {}
    any_message = _hoisted(list(directions), definitions)
    _hoisted(list(structs.values()), definitions)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Message",
        "description": "A message of TinyHold's Bot API v1, with the extensions of tinyhold-arena.",
        "anyOf": any_message,
        "$defs": dict(sorted(definitions.items())),
    }


def _hoisted(part: Any, definitions: Schema) -> Any:
    """Move all that has a title into `definitions`, so that generated code names it once.

    It drops `discriminator`, which is OpenAPI's word and which strict validators refuse.
    """
    if isinstance(part, list):
        return [_hoisted(item, definitions) for item in part]
    if not isinstance(part, dict):
        return part
    part = {key: _hoisted(part[key], definitions) for key in part if key != "discriminator"}
    if "title" not in part:
        return part
    definitions[part["title"]] = part
    return {"$ref": f"#/$defs/{part['title']}"}
