import contextlib
import io
import random
import tracemalloc
import zipfile

import pytest

import orchestrator
from core_ext.tuxanci.field import Field
from core_ext.tuxanci.mapgen import generate
from orchestrator.errors import ArenaError
from orchestrator.tuxanci import Match, arena_file
from orchestrator.tuxanci.arenas import find_arena, for_download
from tuxanci_bots.fighters import Collector, Hunter

LAYOUT = generate(1, True)
TEXT = arena_file.written(LAYOUT, "Mine")
STOCK = {
    "for_a_good_night": ("FAGN", 800, 3, 0, 0),
    "construction_site": ("CS", 800, 4, 0, 0),
    "night_workshift": ("NW", 800, 3, 0, 4),
    "in_a_captivity_of_8-bit": ("IACO8B", 800, 3, 3, 0),
    "ba_in_a_captivity_of_8-bit": ("BAIACO8B", 2500, 75, 4, 0),
}


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("name", STOCK)
def test_the_stock_arenas_load_and_play(name, shared_data, tmp_path):
    path = shared_data / "tuxanci" / "arenas" / f"{name}.map"
    layout, net_name = arena_file.parse(path.read_bytes())
    assert (net_name, layout.width, *map(len, layout[2:])) == STOCK[name]
    (packed := tmp_path / f"{name}.zip").write_bytes(
        zip_of({"arena.map": path.read_bytes(), "a.png": ""})
    )
    assert find_arena(str(packed)) == find_arena(str(path))
    assert Match(str(packed), bots=[Hunter(), Collector()]).play().outcome == "decided"


def test_an_arena_counts_once_however_it_is_saved(tmp_path):
    files = {
        "arena.map": TEXT,
        "my arena.zip": zip_of({"arena.map": TEXT, "floor.png": ""}),
        "copy.map": TEXT.replace(b"\n", b"\r\n").replace(b'"none"', b'"floor"'),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    options = {"game": "tuxanci", "seeds": 1, "workers": 0, "out": tmp_path / "run"}
    for maps in (files, ["copy.map"]):
        run = orchestrator.run("hunter,idle", maps=[tmp_path / name for name in maps], **options)
        assert list(run.games["map"]) == ["Mine"] * 2


def test_an_arena_without_a_net_name_is_served_under_one_name(tmp_path):
    (path := tmp_path / "plain.map").write_text('arena w="300" h="200"')
    assert find_arena(str(path)).name == "plain"
    assert len({for_download(find_arena(str(path), whole), 0)[0] for whole in (True, False)}) == 1


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        b"\xef\xbb\xbf" + TEXT.replace(b"\n", b" \r\n\r\n  "),
        TEXT.replace(b"wall ", b"WALL\t").replace(b" x=", b" X = ").replace(b'"', b""),
        b"Arena of mine \xe8\n#wall x=1\n" + TEXT,
        zip_of({"folder/Arena.map": TEXT}),
    ],
)
def test_a_file_as_people_save_it(content):
    assert arena_file.parse(content) == (LAYOUT, "Mine")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "needs one line such as"),
        (TEXT + b'wall x="1" y="2" w="3"', "wall: h is missing"),
        (TEXT + b'wall x="1,5" y="2" w="3" h="4"', "x must be a whole number, not '1,5'"),
        (TEXT + b'wall x="0" y="0" w="-3" h="4"', "not -3 by 4"),
        (TEXT + b'wall x="0" y="0" w="800" h="600"', "no room for a tux"),
        (TEXT + b'wall x="0" y="0" w="1" h="1"\n' * 2000, "more than 2000 walls"),
        (TEXT.replace(b'w="800"', b'w="999999"'), "its sides are 100 to 10000"),
        (TEXT.replace(b'position="6"', b'position="7"'), "a pipe needs a direction"),
        (TEXT.decode().encode("utf-16"), "not text in UTF-8"),
        (zip_of({"other.map": TEXT}), "one arena.map, not 0"),
        (zip_of({"arena.map": TEXT})[:-30], "the zip cannot be read"),
        (zip_of({"arena.map": TEXT}, zipfile.ZIP_BZIP2), "deflate"),
        (zip_of({str(name): "" for name in range(2001)}), "more than 2,000 files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, cause, tmp_path):
    (path := tmp_path / "arena.map").write_bytes(content)
    with pytest.raises(ArenaError, match=cause):
        find_arena(str(path))


def test_a_zip_bomb_is_not_unpacked():
    bomb = zip_of({"arena.map": b" " * (50 << 20)})
    tracemalloc.start()
    with pytest.raises(ValueError, match="more than 1,048,576 bytes"):
        arena_file.parse(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 << 20


@pytest.mark.parametrize("clean", [TEXT, zip_of({"arena.map": TEXT})], ids=["map", "zip"])
def test_damaged_files_play_or_are_refused(clean):
    chance, played = random.Random(0), 0
    for _ in range(1500):
        content = bytearray(clean)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(content))
            content[at : at + 1] = chance.choice([b"9", b"-", b"99", b"", chance.randbytes(1)])
        with contextlib.suppress(ValueError):
            layout = Field(arena_file.parse(bytes(content)).layout).layout
            played += Match(layout, bots=[Hunter(), Collector()]).step(100).tick == 100
    assert 0 < played < 1500


def test_generated_arenas_differ_and_have_their_devices():
    layouts = {generate(seed, True) for seed in range(200)}
    assert len(layouts) == 200
    assert {(len(layout.pipes), len(layout.teleports)) for layout in layouts} == {(4, 2)}
    assert min(len(generate(seed, False).walls) for seed in range(200)) >= 4
