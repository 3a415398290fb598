import gzip
import json
import random
import time
import zlib

from orchestrator.tinyhold.recordings.recorder import Recorder
from tests.recordings.support import record

KEY = "0123456789abcdef"
HELLO = {"type": "hello", "key": KEY, "rules": {}}
ENDED = {"type": "gameEnded", "tick": 8}


def started(tick=0, game="g1", entities=()):
    snapshot = {"tick": tick, "entities": list(entities)}
    return {"type": "gameStarted", "gameId": game, "mapId": "../a map", "snapshot": snapshot}


def turn(tick, entities=()):
    return {"type": "turn", "tick": tick, "snapshot": {"tick": tick, "entities": list(entities)}}


def lines(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def kinds(folder):
    return sorted([line["type"] for line in lines(path)] for path in folder.iterdir())


def test_each_game_gets_a_file_without_the_key(tmp_path):
    game = [started(), turn(4), b"no JSON", b"[]", {"type": "news"}, ENDED]
    record(tmp_path, [HELLO, turn(0), *game, *game])
    expected = ["recording", "hello", "gameStarted", "turn", "news", "gameEnded"]
    assert kinds(tmp_path) == [expected, expected]
    assert all(KEY not in str(lines(path)) for path in tmp_path.iterdir())


def test_deltas_give_back_every_snapshot(tmp_path):
    rng, world, turns = random.Random(1), {}, []
    for tick in range(4, 400, 4):
        for entity in rng.sample(range(30), 4):
            world[entity] = {"id": entity, "new": rng.random()}
        world.pop(rng.randrange(30), None)
        turns.append(turn(tick, [world[entity] for entity in sorted(world)]))
    record(tmp_path, [HELLO, started(), *(json.dumps(t, indent=1).encode() for t in turns)])
    world = {}
    for kept, sent in zip(lines(next(tmp_path.iterdir()))[3:], turns, strict=True):
        assert len(kept["delta"]["entities"]) <= 4
        world |= {entity["id"]: entity for entity in kept["delta"]["entities"]}
        world = {id: world[id] for id in sorted(world.keys() - kept["delta"]["removed"])}
        assert list(world.values()) == sent["snapshot"]["entities"]


def test_a_game_goes_on_in_its_file_after_a_reconnection(tmp_path):
    recorder = Recorder(tmp_path, "mine", print)
    for messages in ([started(), turn(4)], [started(40), turn(44)], [started(0)]):
        with recorder.connection() as tap:
            for message in [HELLO, *messages]:
                tap(True, json.dumps(message).encode())
    head = ["recording", "hello", "gameStarted"]
    assert kinds(tmp_path) == [head, [*head, "turn", "gameStarted", "turn"]]


def test_what_was_seen_is_on_disk_before_the_file_is_closed(tmp_path):
    def on_disk():
        return b"".join(
            zlib.decompressobj(31).decompress(p.read_bytes()) for p in tmp_path.iterdir()
        )

    with Recorder(tmp_path, "mine", print).connection() as tap:
        for message in (HELLO, started(), turn(4)):
            tap(True, json.dumps(message).encode())
        tap(False, b'{"type":"commands"}')
        deadline = time.monotonic() + 60
        while not on_disk().endswith(b'{"type":"bot","message":{"type":"commands"}}\n'):
            assert time.monotonic() < deadline
            time.sleep(0.01)


def test_a_folder_that_cannot_be_written_is_reported_once(tmp_path):
    (tmp_path / "file").touch()
    reports = record(tmp_path / "file" / "in", [HELLO, started(), turn(4), turn(8), ENDED])
    assert reports == [f"Cannot record in {tmp_path / 'file' / 'in'}: Not a directory."]
