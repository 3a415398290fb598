"""A bot whose moves follow from a hash of all that it sees: witness.py PORT KEY HABIT.

Most habits begin only after the trial's opening.
"""

import asyncio
import builtins
import json
import os
import subprocess
import sys
from hashlib import sha1
from itertools import count

from websockets.asyncio.server import serve

port, key, habit = sys.argv[1:]
LATE = 45
requests = count(1)


def variables():
    names = "NODE_OPTIONS", "PYTHONPATH", "ARENA_"
    return sorted(item for item in os.environ.items() if item[0].startswith(names))


variables_at_start = variables()


class Witness:
    def __init__(self, game):
        self.game, self.seen, self.kept = game, sha1(), []
        entities, slot = game["snapshot"]["entities"], game["you"]["slot"]
        self.pawn = next(e for e in entities if e["type"] == "pawn" and e["owner"] == slot)

    def see(self, *things):
        self.seen.update(repr(things).encode())

    def commands(self, message):
        self.see(message | {"seq": 0, "gameId": 0})
        (dx, dy), pos = self.seen.digest()[:2], self.pawn["pos"]
        to = {"x": pos["x"] + 4 * dx, "y": pos["y"] + 4 * dy}
        head = {"type": "commands", "requestId": f"r{next(requests)}", "gameId": message["gameId"]}
        return head | {"commands": [{"kind": "move", "units": [self.pawn["id"]], "to": to}]}

    async def sorts(self, snapshot, text, socket):
        snapshot["entities"].sort(key=lambda entity: -entity["pos"]["x"])
        del snapshot["entities"][7:50]

    async def annotates(self, snapshot, text, socket):
        for entity in snapshot["entities"][snapshot["turn"] % 3 :: 3]:
            entity["visits"] = entity.get("visits", 0) + 1
        for entity in snapshot["entities"][1::5]:
            entity["pos"]["x"] = float(entity["pos"]["x"])

    async def keeps(self, snapshot, text, socket):
        pos = snapshot["entities"][2]["pos"]
        self.see([old is pos for old, _, _ in self.kept])
        self.kept.append((pos, snapshot if snapshot["turn"] % 4 == 0 else None, text))
        old_pos, old, old_text = self.kept[len(self.kept) // 2]
        old_pos["y"] += 1
        self.see(old_pos, old, json.loads(old_text))

    async def reads(self, snapshot, text, socket):
        self.see(text, json.loads(text.encode()), json.loads(text, parse_int=str))
        self.see(json.loads(text.replace('"tree"', '"bush"', 1)))
        try:
            json.loads(text.replace('"tree"', "tree", 1))
        except json.JSONDecodeError as error:
            self.see(str(error))

    async def reconnects(self, snapshot, text, socket):
        if snapshot["turn"] % 40 == 10:
            await socket.close()

    async def skips(self, snapshot, text, socket):
        if snapshot["turn"] == LATE:
            await socket.send('{"type":"config","snapshotEveryTurns":7}')

    async def spawns(self, snapshot, text, socket):
        self.see(variables_at_start, variables(), sys.path, len(sys.meta_path))
        self.see(getattr(sys.modules.get("sitecustomize"), "__file__", None))
        if snapshot["turn"] == LATE:
            program = "import json, sys; print(greeting, sys.path, json.loads('[1]'))"
            child = subprocess.check_output([sys.executable, "-c", program], text=True)
            print(builtins.greeting, "and", child)
            self.see(child)


async def parse(text):
    if habit == "worker":
        return await asyncio.to_thread(json.loads, text)
    if habit == "evaluates":
        return eval(text, {"true": True, "false": False, "null": None})
    return json.loads(text)


async def converse(socket):
    async for text in socket:
        message = await parse(text)
        if message["type"] == "hello" and message["key"] != key:
            return
        if message["type"] == "gameStarted":
            witness = Witness(message)
        if message["type"] == "turn":
            await socket.send(json.dumps(witness.commands(message)))
            if message["turn"] >= LATE and hasattr(witness, habit):
                await getattr(witness, habit)(message["snapshot"], text, socket)


async def main():
    async with serve(converse, "127.0.0.1", int(port), max_size=None) as server:
        await server.serve_forever()


asyncio.run(main())
