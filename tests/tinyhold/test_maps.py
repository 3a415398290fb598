import math
import zlib
from itertools import product

import numpy as np
import pytest
from scipy import ndimage

from core_ext.tinyhold.layout import GROUND, ROUGH, TREE, WATER
from core_ext.tinyhold.mapgen import generate
from orchestrator.errors import ArenaError
from orchestrator.game import MapSource
from orchestrator.tinyhold.map_picture import draw_layout
from orchestrator.tinyhold.maps import find_map, make_layout

SIZES = [32, 33, 41, 48, 63, 64, 77, 89, 96, 129, 256]
NAMES = ["poc-64x64"] + [f"random-{style}-{size}" for style in ("open", "forest") for size in SIZES]
MINE_CLEARANCE = 3


@pytest.fixture(scope="module", params=list(product(NAMES, [2, 4])), ids=str)
def layouts(request):
    name, players = request.param
    return [make_layout(find_map(name), seed, players) for seed in (0, 1, 2, 2**63 - 1)]


def tiles_of(layout):
    return np.frombuffer(layout.tiles, np.uint8).reshape(layout.height, layout.width)


def square(x, y, radius):
    return np.s_[max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1]


def distances_from(layout, tile):
    y, x = np.indices((layout.height, layout.width))
    return np.hypot(x - tile[0], y - tile[1])


def walkable(layout):
    free = np.isin(tiles_of(layout), [GROUND, ROUGH])
    for centre in [*layout.mines, *layout.spawns]:
        free[square(*centre, 1)] = False
    return free


def buildable(layout):
    free = tiles_of(layout) == GROUND
    for mine in layout.mines:
        free[square(*mine, 1 + MINE_CLEARANCE)] = False
    for castle in layout.spawns:
        free[square(*castle, 2)] = False
    return free


def check_symmetry(layout):
    assert layout.tiles == layout.tiles[::-1]
    for places in layout.mines, layout.spawns:
        twins = [(layout.width - 1 - x, layout.height - 1 - y) for x, y in places[::2]]
        assert list(places[1::2]) == twins


def check_connection(layout):
    assert ndimage.label(walkable(layout))[1] == 1


def check_bases(layout):
    tiles = tiles_of(layout)
    for slot, castle in enumerate(layout.spawns):
        assert (tiles[square(*castle, 2)] == GROUND).sum() == 25
        assert math.dist(castle, layout.mines[slot]) == 7
        assert (tiles[distances_from(layout, castle) <= 10] == TREE).sum() >= 5
        by_distance = sorted(layout.spawns, key=lambda other: math.dist(castle, other))
        assert set(by_distance[: len(by_distance) // 2]) == set(layout.spawns[slot % 2 :: 2])


def packs(free, buildings):
    """Whether so many buildings fit a tile apart, half of them 3x3 and half 2x2."""
    free, built = free.copy(), 0
    for side, total in (3, buildings // 2), (2, buildings):
        for y, x in np.argwhere(free).tolist():
            if built < total and free[y : y + side, x : x + side].sum() == side * side:
                free[max(y - 1, 0) : y + side + 1, max(x - 1, 0) : x + side + 1] = False
                built += 1
        if built < total:
            return False
    return True


def check_room_to_build(layout):
    wanted = 16 if layout.width >= 64 else 8
    distances = np.array([distances_from(layout, castle) for castle in layout.spawns])
    for own in distances[::2]:
        free = buildable(layout) & (own <= np.minimum(distances.min(axis=0), 14))
        assert any(
            packs(np.rot90(way, turns), wanted) for way in (free, free.T) for turns in range(4)
        )


def check_mines(layout):
    assert len(layout.mines) >= len(layout.spawns) + 2
    castle_sites = ndimage.binary_erosion(buildable(layout), np.ones((3, 3)))
    for mine in layout.mines:
        assert (tiles_of(layout)[square(*mine, 2)] == GROUND).sum() == 25
        assert walkable(layout)[square(*mine, 2)].sum() == 16
    for mine in layout.mines[len(layout.spawns) :]:
        assert castle_sites[square(*mine, 6)].any()


def check_two_ways_across(layout):
    """A 3x3 body gets from base to base on either side of the line between them."""
    (x0, y0), (x1, y1) = layout.spawns[:2]
    y, x = np.indices((layout.height, layout.width))
    aside = ((x - x0) * (y1 - y0) - (y - y0) * (x1 - x0)) / math.hypot(x1 - x0, y1 - y0)
    wide = ndimage.binary_erosion(walkable(layout), np.ones((3, 3)))
    for side in aside > 1.5, aside < -1.5:
        labels = ndimage.label(wide & side, np.ones((3, 3)))[0]
        assert set(labels[square(x0, y0, 5)].flat) & set(labels[square(x1, y1, 5)].flat) - {0}


CHECKS = [
    check_symmetry,
    check_connection,
    check_bases,
    check_room_to_build,
    check_mines,
    check_two_ways_across,
]


@pytest.mark.slow
@pytest.mark.parametrize("check", CHECKS)
def test_every_map_is_playable(layouts, check):
    for layout in layouts:
        check(layout)


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize(
    ("name", "published"),
    {
        "poc-64x64": 601,
        "random-open-96": 1506,
        "random-forest-64": 2822,
        "random-forest-96": 5910,
    }.items(),
)
def test_entity_counts_are_those_of_section_4_1(name, published, players):
    for seed in range(300):
        layout = make_layout(find_map(name), seed, players)
        entities = layout.tiles.count(TREE) + len(layout.mines) + 5 * players
        assert entities == pytest.approx(published, rel=0.1)


def test_seeds_vary_the_map_and_the_corner_of_slot_0():
    layouts = [make_layout(find_map("random-forest-96"), seed, 2) for seed in range(400)]
    assert len({layout.tiles for layout in layouts}) == len(layouts)
    corners = [2 * (x < 48) + (y < 48) for x, y in (layout.spawns[0] for layout in layouts)]
    assert np.bincount(corners, minlength=4).min() > 70
    assert sum(WATER in layout.tiles for layout in layouts) > 350


def test_the_fixed_map_ignores_the_seed():
    assert make_layout(find_map("poc-64x64"), 1, 2) == make_layout(find_map("poc-64x64"), 99, 2)


def test_maps_are_the_same_on_every_machine():
    """Stored games replay on generated maps, so a change here needs a new `sim_version`."""
    made = [make_layout(find_map(name), 7, players) for name in NAMES for players in (2, 4)]
    assert zlib.crc32(repr(made).encode()) == 2345042711


def test_a_name_has_one_spelling():
    assert find_map(" Random-Forest-096 ") == MapSource("random-forest-96")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("random-forrest-64", "Did you mean random-forest-64"),
        ("random_open_128", "Did you mean random-open-128"),
        ("forest", "Did you mean random-forest-96"),
        ("blnk", "A Match or a drill can use the map blank"),
        ("poc", "Did you mean poc-64x64"),
        ("random-open-31", "N from 32 to 256"),
        ("random-forest-257", "N from 32 to 256"),
        ("random-forest-N", "N from 32 to 256"),
        ("", "The maps are random-open-N, random-forest-N, poc-64x64"),
    ],
)
def test_a_bad_name_gets_help(name, message):
    with pytest.raises(ArenaError, match=message):
        find_map(name)


@pytest.mark.parametrize(("seed", "players"), [(-1, 2), (2**63, 2), (0, 3)])
def test_a_bad_seed_or_number_of_players_is_refused(seed, players):
    with pytest.raises(ArenaError, match=r"seed|players"):
        make_layout(find_map("random-open-64"), seed, players)


@pytest.mark.parametrize(
    "arguments", [(31, 2, 0, 9), (2**30, 2, 0, 9), (64, 3, 0, 9), (64, 2, 0, -1)]
)
def test_the_generator_refuses_what_it_cannot_make(arguments):
    with pytest.raises(ValueError, match="map"):
        generate(*arguments)


def test_the_picture_explains_itself(tmp_path):
    figure = draw_layout(make_layout(find_map("random-open-48"), 0, 4), "$a_$")
    figure.savefig(tmp_path / "map.png")
    legend = {text.get_text() for text in figure.legends[0].get_texts()}
    assert {"Trees", "Water", "Gold mine", "Castle of team 1"} <= legend
    assert figure.axes[0].get_title() == "$a_$"
