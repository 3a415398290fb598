"""bots.toml, the files that belong to a `command` bot, and map files."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.outside.config import check_entry, read_tables
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.map_files import encode_layout
from orchestrator.tinyhold.maps import find_map, make_layout
from orchestrator.tournament.bots import outside
from orchestrator.tournament.options import Limits
from tests.wire.support import KEY, built_in, plain, play, setup_of

ENTRY = '[mine]\ncommand = "node bot.mjs {port}"\n'


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def entry_of(text):
    Path("bots.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return check_entry("mine", read_tables()["mine"])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + ENTRY.replace("\n", "\r\n"),
        '\n# mine\n["mine"]\n Command = " node bot.mjs {port} "',
        ENTRY.replace(" ", "\N{NBSP}"),
        ENTRY + "[other]\nnonsense = 1",
    ],
)
def test_other_spellings_give_the_same_entry(text):
    assert entry_of(text) == entry_of(ENTRY)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[mine]\ncommand = node", "line 2"),
        ('command = "node"', "must follow a bot's name"),
        (ENTRY.encode("utf-16"), "UTF-8"),
        pytest.param("a = " + "[" * 100_000, "nested too deeply", id="deep"),
        pytest.param("#" * 1_000_001, "more than 1,000,000 bytes", id="large"),
        ("[mine]", "needs a command"),
        ('[mine]\ncomand = "x"', "Did you mean 'command'"),
        ('[mine]\ncommand = "node bot.mjs"', "put {port}"),
        ('[mine]\ncommand = "node {prot}"', "Did you mean 'port'"),
        ('[mine]\ncommand = "node \'{port}"', "no closing quotation"),
        (ENTRY + "port = 70000", "<= 65535 - at `port`"),
        (ENTRY + 'key = "short"', "key must be 16 to 128"),
        (ENTRY + 'url = "ws://localhost:1"', "command cannot go with url"),
        (ENTRY + "parameters.x = { default = 1, low = 0, high = 2 }", "parameters.x needs a place"),
        ('[mine]\nurl = "ws://example.com:7777"', "url must be"),
        ('[mine]\nurl = "ws://localhost:1@example.com"', "url must be"),
    ],
)
def test_mistakes_name_the_file_and_the_cause(text, cause):
    with pytest.raises(ArenaError, match=r"bots\.toml") as raised:
        entry_of(text)
    assert cause in str(raised.value)


def frozen(**table):
    lines = [f"{key} = {json.dumps(value)}" for key, value in table.items()]
    Path("bots.toml").write_text("\n".join(["[mine]", *lines]))
    return outside.freeze("mine", GAME)


def names_in(code):
    return set(zipfile.ZipFile(io.BytesIO(code.archive)).namelist())


PROJECT = {
    "bot.mjs": 'import "./lib/plan.mjs"; import "ws"; read(`data/${x}.json`); log("bot.log");',
    "lib/plan.mjs": 'require("../util"); import "../util.mjs";',
    "util.mjs": "",
    "data/1.json": "",
    "node_modules/ws/index.js": "",
    "package.json": "{}",
}
STRANGERS = dict.fromkeys(["other.mjs", "notes.txt", "bot.log", ".env", "results/a/b.json"], "")


def test_a_script_brings_what_it_names_and_nothing_else():
    write(PROJECT | STRANGERS)
    code = frozen(command="node bot.mjs {port}")
    assert names_in(code) == set(PROJECT)
    write(dict.fromkeys(STRANGERS, "edited"))
    assert frozen(command="node bot.mjs {port}").digest == code.digest
    digests = {code.digest}
    for name, text in PROJECT.items():
        write({name: text + " "})
        digests.add(frozen(command="node bot.mjs {port}").digest)
    assert len(digests) == len(PROJECT) + 1


def test_a_cwd_brings_its_folder_but_no_logs_runs_or_secrets():
    write({f"mine/{name}": text for name, text in (PROJECT | STRANGERS).items()})
    code = frozen(command=f"make run PORT={{port}} KEY={KEY}", cwd="mine", key=KEY)
    assert names_in(code) == {*PROJECT, "other.mjs", "notes.txt"}
    assert KEY not in repr(code)


def test_a_frozen_bot_runs_without_its_original(home, tmp_path):
    write({"mine/start.sh": f"#!/bin/sh\n{plain(port='$1', key='$2')}\n"})
    Path("mine/start.sh").chmod(0o755)
    Path("plain.py").rename("mine/plain.py")
    code = frozen(command="./start.sh {port} {key}", cwd="mine")
    shutil.rmtree("mine")
    code.unpack(tmp_path / "worker")
    with outside.open_code(code, tmp_path / "worker", GAME, Limits()) as bot:
        assert play(setup_of(max_ticks=20), bot.outsider, built_in("idle")).outcome == "tick-limit"


def test_a_script_elsewhere_is_frozen_too(tmp_path):
    write({tmp_path / "far/bot.py": "import helper", tmp_path / "far/helper.py": ""})
    for path in ("../far/bot.py", tmp_path / "far/bot.py"):
        code = frozen(command=f"python {path} {{port}}")
        assert names_in(code) == {"far/bot.py", "far/helper.py"}
        assert code.details["entry"]["command"].endswith("../far/bot.py {port}")


def test_a_program_that_was_rebuilt_never_plays_as_its_earlier_version(tmp_path):
    write({(program := tmp_path / "far/bot"): f"#!/bin/sh\n{plain(port='$1', key='$2')}\n"})
    code = frozen(command=f"{program} {{port}} {{key}}")
    write({program: "rebuilt"})
    assert frozen(command=f"{program} {{port}} {{key}}").digest != code.digest
    with pytest.raises(ArenaError, match="far/bot, which has changed"):
        inspect_bots(GAME, [("mine", code)], Limits(), in_process=True)


LAYOUT = make_layout(find_map("random-open-48"), 1, 4)
MAP = json.loads(encode_layout(LAYOUT))


def test_a_map_file_is_played_whatever_its_spelling():
    typed = {"Tiles": ["", *map(str.lower, MAP["tiles"])], "note": "mine"}
    text = json.dumps(typed | {"mines": MAP["mines"], "spawns": MAP["spawns"]})
    write({"typed.json": "\ufeff" + text, "clean.json": json.dumps(MAP)})
    assert find_map("typed.json").content == find_map("clean.json").content
    options = {"seeds": 1, "max_ticks": 2000, "workers": 0, "teams": True}
    games = orchestrator.run("rush,expert", "typed.json,random-open-48", **options).games
    hashes = games.groupby("map").state_hash.apply(set)
    assert hashes["typed"] == hashes["random-open-48"]


def test_a_map_file_counts_once_under_any_name():
    write(dict.fromkeys(["one.json", "two.json", "three.json"], json.dumps(MAP)))
    options = {"seeds": 1, "max_ticks": 100, "workers": 0, "out": "run"}
    assert (
        list(orchestrator.run("rush,idle", "one.json,two.json", **options).games["map"])
        == ["one"] * 2
    )
    assert len(orchestrator.run("rush,idle", "three.json", **options).games) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "truncated"),
        pytest.param('{"a":' + "[" * 100_000, "recursion", id="deep"),
        ('{"tiles": []}', "no key 'mines'"),
        (MAP | {"tiles": ["...", ".."]}, "row 2 of tiles has 2 tiles, not 3"),
        (MAP | {"tiles": ["..x"]}, "row 1 of tiles has 'X'"),
        (MAP | {"tiles": ["." * 257]}, "from 1 to 256"),
        (MAP | {"mines": [[1, "a"]]}, "mines[0][1]"),
        (MAP | {"mines": [[10**30, 1]]}, "off the map"),
        (MAP | {"mines": MAP["spawns"]}, "overlaps"),
        (MAP | {"spawns": MAP["spawns"][:1]}, "2 or 4 spawns"),
    ],
)
def test_a_faulty_map_file_is_named_with_the_cause(text, cause):
    write({"bad.json": text if isinstance(text, str) else json.dumps(text)})
    with pytest.raises(ArenaError, match=r"bad\.json") as raised:
        find_map("bad.json")
    assert cause in str(raised.value)
