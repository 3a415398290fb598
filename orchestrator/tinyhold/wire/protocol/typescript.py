"""TypeScript's declarations for the protocol, made from its JSON Schema."""

import json
from textwrap import wrap

from orchestrator.tinyhold.wire.protocol.schema import Schema, json_schema

WIDTH = 100
_HEAD = (
    "// The types of TinyHold's Bot API and of the arena's extensions, from their JSON Schema.\n"
    "// The game sends a `GameMessage`, and the bot a `BotMessage`.\n"
)


def declarations() -> str:
    definitions = json_schema()["$defs"]
    return "\n".join([_HEAD, *(_declaration(*entry) for entry in definitions.items())])


def _declaration(name: str, schema: Schema) -> str:
    if "properties" not in schema:
        choices = _choices(schema)
        line = f"export type {name} = {' | '.join(choices)};"
        if len(line) > WIDTH:
            line = "\n  | ".join([f"export type {name} =", *choices]) + ";"
        return f"{line}\n"
    fields = "".join(
        f"{_comment(field, '  ')}  {key}{'' if key in schema['required'] else '?'}: "
        f"{' | '.join(_choices(field))};\n"
        for key, field in schema["properties"].items()
    )
    return f"{_comment(schema, '')}export interface {name} {{\n{fields}}}\n"


def _choices(schema: Schema) -> list[str]:
    """The members of the union that it stands for."""
    match schema:
        case {"$ref": reference}:
            return [reference.rpartition("/")[2]]
        case {"anyOf": members}:
            return list(dict.fromkeys(choice for one in members for choice in _choices(one)))
        case {"enum": values}:
            return list(map(json.dumps, values))
        case {"type": "array", "items": items}:
            [item] = _choices(items)
            return [f"{item}[]"]
        case {"type": "object", "additionalProperties": values}:
            return [f"Partial<Record<string, {' | '.join(_choices(values))}>>"]
    return ["number" if schema["type"] == "integer" else schema["type"]]


def _comment(schema: Schema, indent: str) -> str:
    lines = wrap(schema.get("description", ""), WIDTH - len(f"{indent}/**  */"))
    if len(lines) < 2:
        return "".join(f"{indent}/** {line} */\n" for line in lines)
    return f"\n{indent} * ".join([f"{indent}/**", *lines]) + f"\n{indent} */\n"
