"""Checks `json.loads` on a file of turns, while it changes and keeps parts: reader.py FILE."""

import json
import random
import sys
from pathlib import Path

chance, kept = random.Random(1), []
texts = Path(sys.argv[1]).read_text().splitlines()
for text in texts:
    message = json.loads(text)
    assert repr(message) == repr(json.JSONDecoder().decode(text))
    entities = message["snapshot"]["entities"]
    assert not {id(pos) for pos in kept} & {id(entity["pos"]) for entity in entities}
    for entity in chance.sample(entities, 50):
        entity["tile"]["tx"] += 1
    for entity in chance.sample(entities, 50):
        entity["id"] = entity.pop("id")
    kept += [entity["pos"] for entity in chance.sample(entities, 20)]
print(len(texts), "turns are right")
