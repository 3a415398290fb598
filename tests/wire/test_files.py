"""bots.toml, the files that belong to a `command` bot, and map files."""

import json
from pathlib import Path

import pytest

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.outside.config import check_entry, read_tables, without_key
from orchestrator.store.versions import OutsideVersion
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.map_files import encode_layout
from orchestrator.tinyhold.maps import find_map, make_layout
from orchestrator.tournament.bots.registry import find_bots
from orchestrator.tournament.bots.versions import outside
from tests.tournament.support import git
from tests.wire.programs_of_users import write_entry
from tests.wire.support import KEY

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
    entry = check_entry("mine", table)
    version = OutsideVersion(name="mine", entry=without_key(entry))
    return outside.pack_files(version, outside.gather(version.entry, Path.cwd()), entry.key)


def refusal(**table):
    write_entry(**table)
    with pytest.raises(ArenaError) as raised:
        find_bots(GAME, ["mine"])
    return str(raised.value)


PROJECT = {
    "bot.mjs": "",
    "lib/plan.mjs": "",
    "weights.txt": "",
    "results/best.json": "",
    "node_modules/ws/index.js": "",
    "node_modules/.bin/tool": "",
    "package.json": "{}",
}
LEFT_OUT = dict.fromkeys(
    [
        "bot.log",
        "bots.toml",
        ".coverage",
        ".hg/store",
        "__pycache__/a.pyc",
        "target/CACHEDIR.TAG",
        "venv/pyvenv.cfg",
        "results/a/manifest.json",
        "results/a/games/b",
    ],
    "",
)


@pytest.mark.parametrize("folder", ["", "mine/"])
def test_a_command_brings_its_folder_but_no_logs_runs_caches_or_secrets(folder):
    def freeze():
        return frozen(command=f"node bot.mjs {{port}} {KEY}", cwd=folder, key=KEY)

    git("init", "-q")
    Path("plain.py").unlink()
    write({folder + name: text for name, text in (PROJECT | LEFT_OUT | {".env": ""}).items()})
    assert freeze().names == set(PROJECT)
    assert KEY not in repr(freeze())
    digests = {freeze().digest}
    write({folder + name: "edited" for name in LEFT_OUT})
    assert {freeze().digest} == digests
    for name in (*PROJECT, ".env"):
        write({folder + name: "edited"})
        digests.add(freeze().digest)
    assert len(digests) == len(PROJECT) + 2


def test_files_narrows_a_bot():
    write(PROJECT)
    code = frozen(command="node bot.mjs {port}", files=["lib"])
    assert code.names == set(PROJECT) - {"weights.txt", "results/best.json"}
    assert "Nothing matches 'libs'" in refusal(command="node bot.mjs {port}", files="libs")


def test_a_folder_past_the_limit_is_refused_with_the_line_to_add():
    with Path("film.mp4").open("wb") as file:
        file.truncate(10**10)
    git("init", "-q")
    message = refusal(command="./bot {port}")
    assert ("film.mp4" in message, message.splitlines()[-1]) == (True, '    files = ["plain.py"]')


def test_a_script_elsewhere_is_frozen_too(tmp_path):
    write({tmp_path / "far/bot.py": "import helper", tmp_path / "far/helper.py": ""})
    git("init", "-q", tmp_path)
    for path in ("../far/bot.py", tmp_path / "far/bot.py"):
        code = frozen(command=f"python {path} {{port}}")
        assert code.names == {"far/bot.py", "far/helper.py", "my bots/plain.py"}
        assert code.version.entry.command.endswith("../far/bot.py {port}")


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


def test_a_map_that_does_not_suit_the_rules_is_refused_before_the_start():
    x, y = MAP["spawns"][0]
    write({"tight.json": json.dumps(MAP | {"mines": [[x + 2, y]]})})
    with pytest.raises(ArenaError, match="Cannot set up tight"):
        orchestrator.run("rush,idle", "random-open-32,tight.json", workers=0, out="run")
    with pytest.raises(ArenaError, match="Cannot set up tight"):
        orchestrator.League("run", maps="tight.json").add("rush")
    assert not Path("run").exists()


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
        pytest.param('{"a":' + "[" * 900_000, "nested too deeply", id="deep"),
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
