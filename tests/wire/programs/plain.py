"""A bot that knows only Bot API v1: plain.py PORT KEY asyncio|threads [QUIRK]."""

import asyncio
import json
import os
import queue
import random
import secrets
import subprocess
import sys
import threading
import time
from itertools import count

from websockets.asyncio.server import serve as serve_async
from websockets.sync.server import serve

port, key, style, quirk = (*sys.argv[1:], "")[:4]


class Player:
    def __init__(self):
        self.requests, self.acted_at = count(1), 0

    def request(self, kind, **fields):
        head = {"type": kind, "requestId": f"r{next(self.requests)}", "gameId": self.game["gameId"]}
        return json.dumps(head | fields)

    def replies(self, text):
        message = json.loads(text)
        if message["type"] == "hello" and message["key"] != key:
            raise SystemExit("wrong key")
        if message["type"] == "gameStarted":
            self.game = message
            print("game", message["gameId"], "pid", os.getpid(), "key", key)
        if message["type"] == "queryBuildResult" and message["ok"]:
            build = {"kind": "build", "units": [self.builder], "what": "farm", "at": self.site}
            yield self.request("commands", commands=[build])
        if message["type"] == "turn" and self.sums_are_right(message["snapshot"]):
            yield from self.misbehave(message["turn"])
            if quirk not in ("throttled", "sulks") or time.monotonic() - self.acted_at > 0.3:
                self.acted_at = time.monotonic()
                yield from self.play(message["turn"], message["snapshot"]["entities"])

    def sums_are_right(self, snapshot):
        """It gathers nothing, so its gold cannot grow."""
        slot = self.game["you"]["slot"]
        now, at_first = (s["players"][slot]["gold"] for s in (snapshot, self.game["snapshot"]))
        if quirk == "audits" and now > at_first:
            os._exit(1)
        if quirk == "objects" and now > at_first:
            raise ValueError("my sums are wrong")
        return quirk != "sulks" or now <= at_first

    def play(self, turn, entities):
        own = [entity for entity in entities if entity["owner"] == self.game["you"]["slot"]]
        castle, pawns = own[0], [entity for entity in own if entity["type"] == "pawn"]
        step = random.randrange(9) if quirk == "random" else turn % 9
        stride = int(os.environ.get("STRIDE", 100))
        to = {"x": castle["pos"]["x"] + stride * step, "y": castle["pos"]["y"] + 600}
        move = {"kind": "move", "units": [pawns[1]["id"]], "to": to}
        yield self.request("commands", commands=[move])
        if turn % 10 == 0:
            self.builder, home = pawns[0]["id"], castle["tile"]
            self.site = {"tx": home["tx"] - 4 + turn // 10 % 8, "ty": home["ty"] - 4}
            yield self.request("queryBuild", what="farm", at=self.site)

    def misbehave(self, turn):
        if turn != 5:
            return
        if quirk == "exits":
            print("my last words")
            os._exit(7)
        if quirk == "drops":
            raise SystemExit
        if quirk == "huge":
            yield "x" * 17_000_000
        if quirk == "works":
            until = time.thread_time() + 0.25
            while time.thread_time() < until:
                pass
        while quirk == "loops":
            pass
        while quirk == "prints":
            print("x" * 100_000)
        while quirk == "floods":
            yield "rubbish"


async def converse(socket):
    player = Player()
    async for text in socket:
        try:
            for reply in player.replies(text):
                await socket.send(reply)
        except SystemExit:
            return


def converse_by_threads(socket):
    inbox, player = queue.Queue(), Player()

    def think():
        while True:
            for reply in player.replies(inbox.get()):
                socket.send(reply)

    threading.Thread(target=think, daemon=True).start()
    for text in socket:
        inbox.put(text)


def ponder():
    while True:
        pass


async def main():
    async with serve_async(converse, "127.0.0.1", int(port), max_size=None) as server:
        await server.serve_forever()


if key == "own":
    key = secrets.token_hex(12)
    print(f"https://tinyhold.cz/hrat/?bot=ws://127.0.0.1:{port}&botklic={key}")
if quirk == "parent":
    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    with open(os.environ["PIDS"], "a") as pids:  # noqa: PTH123
        print(os.getpid(), child.pid, file=pids)
if quirk == "ponders":
    threading.Thread(target=ponder, daemon=True).start()
if style == "asyncio":
    asyncio.run(main())
else:
    serve(converse_by_threads, "127.0.0.1", int(port), max_size=None).serve_forever()
