"""Rules files, and the page that documents the numbers."""

import json
import re
from pathlib import Path

import pytest

from orchestrator.errors import ArenaError
from orchestrator.tinyhold import Match, load_rules

PAGE = Path(__file__).resolve().parents[2] / "docs" / "rules.md"


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        path = tmp_path / "rules.json"
        path.write_text(text if isinstance(text, str) else json.dumps(text), encoding)
        return load_rules(path)

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_of_changes_leaves_the_rest_as_it_is(load, encoding):
    expected = load_rules()
    expected["units"]["archer"]["bonusDamage"]["farm"] = 3
    assert load('{"units":\r\n {"archer": {"bonusDamage": {"farm": 3}}}}', encoding) == expected


def test_a_whole_number_may_be_written_with_a_point(load):
    assert json.dumps(load('{"start": {"gold": 400.0}}')) == json.dumps(load_rules())


@pytest.mark.parametrize("in_hello", [False, True])
def test_a_captured_catalog_may_have_unknown_fields_and_no_arena(load, in_hello):
    captured = load_rules()
    arena = captured.pop("arena")
    captured["units"]["archer"] |= {"bonusDamage": {}, "stealth": 1}
    captured["start"]["gold"] = 123
    rules = load({"type": "hello", "rules": captured} if in_hello else captured)
    assert rules == captured | {"arena": arena}
    assert Match("poc-64x64", rules=rules).view(0).gold == 123


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ('{"start": {"gold": 1,}}', "trailing comma"),
        ("[]", "Expected `object`"),
        ({"units": {"archr": {}}}, "no rule units.archr (did you mean archer)"),
        ({"Start": {}}, "did you mean start"),
        ({"units": 3}, "units must be an object"),
        ({"start": {"gold": "much"}}, "start.gold must be a number from 0 to 60000, not 'much'"),
        ({"start": {"gold": 1.5}}, "start.gold must be a whole number"),
        ({"units": {"pawn": {"speed": 129}}}, "units.pawn.speed must be a number from 1 to 128"),
        ({"units": {"monk": {"attack": {"damage": 1}}}}, "units.monk.attack.spread is missing"),
        ({"resources": {"tree": {"carries": "iron"}}}, '"gold" or "wood"'),
        ({"buildings": {"farm": {"trains": ["pwn"]}}}, "trains has no 'pwn' (did you mean pawn)"),
        ({"commands": ["Move"]}, "did you mean move"),
        ('{"a":' * 20 + "1" + "}" * 20, "nested more than 16"),
        ('{"a":' * 100_000 + "1" + "}" * 100_000, "nested more than 16"),
        (" " * 1_000_001, "more than 1,000,000 bytes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_names_itself_and_the_cause(load, text, cause):
    with pytest.raises(ArenaError, match=rf"rules\.json: .*{re.escape(cause)}"):
        load(text)


def test_a_file_that_cannot_be_read_names_the_cause(load, tmp_path):
    with pytest.raises(ArenaError, match="No such file"):
        load_rules(tmp_path / "absent.json")
    with pytest.raises(ArenaError, match="not UTF-8"):
        load("{}", "utf-16")


def numbers(catalog, path=""):
    for key, value in catalog.items():
        if isinstance(value, dict):
            yield from numbers(value, f"{path}{key}.")
        elif type(value) in (int, float):
            yield path + key, value


def documented_numbers():
    """A table's column is named for the prefix of its keys, such as `units.pawn`, or "value"."""
    for table in re.findall(r"^\| key \|.*?\n\n", PAGE.read_text(), re.MULTILINE | re.DOTALL):
        header, _, *rows = (
            re.findall(r"\| `?\**([^|]*?)\**`? (?=\|)", r) for r in table.split("\n")
        )
        for key, *cells in filter(None, rows):
            for column, cell in zip(header[1:], cells, strict=True):
                if column != "meaning" and cell != "-":
                    yield key if column == "value" else f"{column}.{key}", float(cell)


def test_the_page_has_exactly_the_default_numbers():
    assert dict(documented_numbers()) == dict(numbers(load_rules()))


def test_a_number_in_quotes_is_that_number():
    assert load_rules({"start": {"gold": "450"}}) == load_rules({"start": {"gold": 450}})
