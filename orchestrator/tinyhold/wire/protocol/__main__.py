"""Prints docs/protocol.schema.json."""

import json

from orchestrator.tinyhold.wire.protocol.schema import json_schema

print(json.dumps(json_schema(), indent=2))
