"""A Bot API v1 bot that goes through all entities in every turn: scanner.py PORT KEY."""

import asyncio
import json
import sys
from itertools import count

from websockets.asyncio.server import serve

port, key = sys.argv[1:]


def think(snapshot, slot):
    own = [entity for entity in snapshot["entities"] if entity["owner"] == slot]
    castle = next((entity for entity in own if entity["type"] == "castle"), None)
    me = snapshot["players"][slot]
    can_train = me["gold"] >= 100 and me["pop"] < me["popCap"]
    if castle and not castle["production"]["queue"] and can_train:
        yield {"kind": "train", "building": castle["id"], "what": "pawn"}
    idle = next((e for e in own if e["type"] == "pawn" and e["order"]["kind"] == "idle"), None)
    resource = "tree" if idle and idle["id"] % 2 else "goldmine"
    if idle and (wanted := [e for e in snapshot["entities"] if e["type"] == resource]):
        x, y = idle["pos"]["x"], idle["pos"]["y"]
        target = min(wanted, key=lambda e: abs(e["pos"]["x"] - x) + abs(e["pos"]["y"] - y))
        yield {"kind": "gather", "units": [idle["id"]], "target": target["id"]}


async def converse(socket):
    requests = count(1)
    async for text in socket:
        message = json.loads(text)
        if message["type"] == "hello" and message["key"] != key:
            return
        if message["type"] == "gameStarted":
            game = message
        if message["type"] == "turn" and (
            commands := list(think(message["snapshot"], game["you"]["slot"]))
        ):
            head = {"type": "commands", "requestId": f"r{next(requests)}", "gameId": game["gameId"]}
            await socket.send(json.dumps(head | {"commands": commands}))


async def main():
    async with serve(converse, "127.0.0.1", int(port), max_size=None) as server:
        await server.serve_forever()


asyncio.run(main())
