"""`TurnParser` gives what `json.loads` gives, whatever a bot has done with earlier results."""

import json
import random
import sys
from types import SimpleNamespace

import pytest

from core_ext.tinyhold import turn_parser
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.wire.host.broadcast import Broadcast
from tests.wire.support import built_in


@pytest.fixture(params=["tags", "contents"], autouse=True)
def way_of_checking(request, monkeypatch):
    if request.param == "contents":
        monkeypatch.setattr(turn_parser, "HAS_TAGS", False)


def turns(seed, count, ticks_apart=100):
    match = Match("random-open-48", seed, bots=[built_in("economy")(), built_in("rush")()])
    game = Broadcast(match.engine, 0, "g1", "map")
    for _ in range(count):
        match.step(ticks_apart)
        yield b"".join(game.turn(1)).decode()


def dictionaries(message):
    for entity in message["snapshot"]["entities"]:
        yield entity
        yield from (value for value in entity.values() if type(value) is dict)


def set_attribute(target):
    holder = type("Holder", (), {})()
    holder.__dict__ = target
    holder.x = holder.id = None


CHANGES = [
    dict.clear,
    dict.popitem,
    set_attribute,
    lambda target: target.setdefault("note", SimpleNamespace()),
    lambda target: target.update({key: float(n) for key, n in target.items() if type(n) is int}),
    lambda target: target.update({(key := next(iter(target))): target.pop(key)}),
    lambda target: target.update(pos=target.get("tile")),
    lambda target: target.update(size=[1, 1], itself=target),
]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_no_change_or_kept_part_shows_in_a_later_turn(seed):
    parser, chance, kept = turn_parser.TurnParser(json.loads), random.Random(seed), []
    for text in [*turns(seed, 40), *turns(seed + 1, 5)]:
        message = parser.parse(text)
        assert repr(message) == repr(json.loads(text))
        parts = list(dictionaries(message))
        assert not {id(part) for part, _ in kept} & set(map(id, parts))
        assert all(repr(part) == as_kept for part, as_kept in kept)
        for part in chance.sample(parts, 40):
            chance.choice(CHANGES)(part)
        kept = chance.sample(kept, len(kept) // 2)
        kept += [(part, repr(part)) for part in chance.sample(parts, 30)]
        del message, parts


def test_what_a_bot_has_let_go_is_used_again():
    parser, (text,) = turn_parser.TurnParser(json.loads), turns(1, 1)
    address = id(parser.parse(text)["snapshot"]["entities"][0])
    others = json.loads(text)  # these would take the place of anything that was freed
    assert id(parser.parse(text)["snapshot"]["entities"][0]) == address
    assert address not in map(id, dictionaries(others))


@pytest.mark.slow
def test_memory_stays_flat():
    parser, texts, blocks = turn_parser.TurnParser(json.loads), [*turns(1, 2), *turns(2, 2)], []
    for _ in range(6):
        for text in texts * 2:
            for _ in range(5):
                for entity in parser.parse(text)["snapshot"]["entities"]:
                    entity["seen"] = True
        blocks.append(sys.getallocatedblocks())
    assert blocks[-1] - blocks[1] < 200


@pytest.mark.slow
def test_a_damaged_text_is_parsed_rightly_or_left_alone():
    parser, chance, (text,) = turn_parser.TurnParser(json.loads), random.Random(1), turns(1, 1)
    parsed = 0
    for _ in range(400):
        at = chance.choice([chance.randrange(700), chance.randrange(len(text)), len(text) - 4])
        insert = chance.choice(["", "1", "0", ",", '"', "}", "]", " ", "é", "\\", '},{"id":1'])
        damaged = text[:at] + insert + text[at + chance.randrange(3) :]
        if (message := parser.parse(damaged)) is not None:
            assert repr(message) == repr(json.loads(damaged))
            parsed += 1
    assert 20 < parsed < 380
