"""Placing, building, repairing and training (sections 6.2, 7, 8 and 9)."""

import pytest

from tests.tinyhold.scene import BUILDINGS, UNITS, Scene, tile, with_castles

MAP = """
    ..............T.~.,.....
    .0......................
    ........................
    ........................
    ........................
    ........................
    ........G...............
    ......................1.
    ........................
"""


@pytest.mark.parametrize(
    ("at", "problem"),
    [
        *[(at, None) for at in [(4, 0), (13, 5), (19, 0), (22, 3)]],
        *[(at, "terrain") for at in [(13, 0), (16, 0), (18, 0), (23, 0), (15, 8)]],
        *[(at, "building") for at in [(0, 0), (3, 0), (0, 3), (19, 5)]],
        *[(at, "mine") for at in [(8, 6), (12, 5), (7, 1)]],
        *[(at, "out-of-map") for at in [(-1, 4), (24, 0), (0, 9), (10**30, 0)]],
        ((15, 3), "unit"),
    ],
)
def test_8_the_query_and_the_simulation_agree_on_a_site(at, problem):
    scene = Scene(MAP)
    pawn = scene.place("pawn", 0, 16, 4)
    assert scene.match.engine.build_problem("farm", *at) == problem
    scene.match.command(0, {"kind": "build", "units": [pawn], "what": "farm", "at": tile(*at)})
    assert len(scene.step().all("farm")) == (problem is None)
    assert (scene.goods() == (1000, 1000)) == (problem is not None)


@pytest.mark.parametrize("what", BUILDINGS)
def test_6_2_a_site_is_paid_for_at_once_and_grows_into_a_building(what):
    scene, stats = Scene(), BUILDINGS[what]
    pawn = scene.place("pawn", 0, 2, 5)
    scene.order("build", pawn, what=what, at=tile(8, 4))
    site = scene.step().all("building", 0)[1]
    assert scene[pawn]["order"] == {"kind": "build", "target": site}
    assert (scene[site]["built"], scene[site]["buildProgress"]) == (False, 0)
    assert (scene[site]["origin"], scene[site]["size"]) == (tile(8, 4), stats["size"])
    assert scene.goods() == (1000 - stats["cost"]["gold"], 1000 - stats["cost"]["wood"])
    scene.until(lambda: scene[site]["buildProgress"])
    assert not scene.step(stats["buildTicks"] - 2)[site]["built"]
    assert scene.player()["popCap"] == 10
    assert (scene.step()[site]["built"], scene[site]["buildProgress"]) == (True, 0)
    assert scene[site]["hp"] == stats["maxHp"]
    assert scene.player()["popCap"] == 10 + stats["popCap"]
    assert scene.step().is_idle(pawn)


@pytest.mark.parametrize(("builders", "pace"), [(1, 1), (2, 2), (3, 3), (6, 3)])
def test_9_builders_add_up_to_max_builders_and_may_join_later(builders, pace):
    scene = Scene()
    for pawn in scene.crowd("pawn", 0, builders, 5, 3, rows=6):
        scene.order("build", pawn, what="barracks", at=tile(8, 4))
        scene.step()
    (site,) = scene.step(60).all("barracks")
    assert set(scene.changes(lambda: scene[site]["buildProgress"], 20).values()) == {pace}
    assert scene.goods() == (880, 880)


def test_7_1_nothing_is_bought_without_the_means():
    scene = Scene(rules={"start": {"gold": 49, "wood": 59}})
    scene.order("build", scene.place("pawn", 0, 2, 5), what="farm", at=tile(8, 4))
    scene.order("train", scene.all("castle")[0], what="pawn")
    assert (scene.step().all("farm"), scene.goods(), scene.player()["pop"]) == ([], (49, 59), 1)


def test_7_a_repair_shows_its_progress_and_costs_its_share():
    scene = Scene()
    pawn, farm = scene.place("pawn", 0, 7, 4), scene.place("farm", 0, 8, 4, hp=150)
    scene.order("repair", pawn, target=farm)
    assert scene.step(5)[pawn]["order"] == {"kind": "build", "target": farm}
    assert (scene[farm]["built"], scene[farm]["buildProgress"]) == (True, 5)
    scene.until(lambda: scene.is_idle(pawn), 150)
    assert (scene[farm]["hp"], scene.goods()) == (300, (990, 990))


def test_7_a_repair_ends_with_the_money_and_is_only_for_one_s_own():
    scene = Scene(rules={"start": {"gold": 2}})
    pawns = [scene.place("pawn", 0, 7, 4), scene.place("pawn", 1, 10, 4)]
    farm = scene.place("farm", 0, 8, 4, hp=150)
    for pawn in pawns:
        scene.order("repair", pawn, target=farm)
    assert scene.step(100).is_idle(*pawns)
    assert scene[farm]["hp"] == 180


@pytest.mark.parametrize("what", UNITS)
@pytest.mark.parametrize("where", BUILDINGS)
def test_7_a_building_trains_its_own_units_in_their_time(where, what):
    scene, stats = Scene(), UNITS[what]
    building = scene.place(where, 0, 8, 4)
    scene.order("train", building, what=what)
    scene.step(stats["trainTicks"] - 1)
    if what not in BUILDINGS[where]["trains"]:
        assert scene.goods() == (1000, 1000)
        return
    production = {"queue": [what], "progress": stats["trainTicks"] - 1, "rally": None}
    assert (scene[building]["production"], scene.all("unit")) == (production, [])
    assert scene.goods() == (1000 - stats["cost"]["gold"], 1000 - stats["cost"]["wood"])
    (unit,) = scene.step().all(what, 0)
    assert scene.distance(unit, building) < 3
    assert scene.is_idle(unit)


def test_7_a_queue_is_limited_and_cancelling_refunds():
    scene = Scene()
    barracks = scene.place("barracks", 0, 8, 4)
    for what in ["warrior", "spearman"] * 3:
        scene.order("train", barracks, what=what)
    assert len(scene.step(10)[barracks]["production"]["queue"]) == 5
    for index in (-1, 5, 2):
        scene.order("cancel-train", barracks, index=index)
    queue = ["warrior", "spearman", "spearman", "warrior"]
    assert scene.step()[barracks]["production"] == {"queue": queue, "progress": 11, "rally": None}
    scene.order("cancel-train", barracks, index=0)
    assert scene.step()[barracks]["production"]["progress"] == 1
    assert (scene.goods(), scene.player()["pop"]) == ((820, 940), 3)
    assert [scene[unit]["type"] for unit in scene.step(899).all("unit")] == queue[1:]


def test_7_a_site_trains_nothing():
    scene = Scene()
    scene.order("build", scene.place("pawn", 0, 2, 5), what="barracks", at=tile(8, 4))
    scene.order("train", scene.step().all("barracks")[0], what="warrior")
    assert scene.step().goods() == (880, 880)


def test_6_2_a_new_unit_walks_to_the_rally_point_idle():
    scene = Scene()
    castle = scene.place("castle", 0, 8, 4)
    scene.order("rally", castle, to=tile(2, 12))
    for _ in range(2):
        scene.order("train", castle, what="pawn")
    (first,) = scene.step(180).all("pawn")
    assert scene[castle]["production"]["rally"] == tile(2, 12)
    assert scene[first]["order"] == {"kind": "idle"}
    assert scene[first]["movement"]["destination"] == tile(2, 12)
    scene.order("rally-clear", castle)
    assert scene.step(180)[castle]["production"]["rally"] is None
    assert scene.is_idle(*scene.all("pawn"))
    assert [scene.where(pawn) == (2, 12) for pawn in scene.all("pawn")] == [True, False]


def test_7_a_new_unit_is_not_born_into_a_nook():
    scene = Scene(with_castles("........TTTTTT " * 4 + "TTTTTTT.TTTTTT"))
    scene.order("train", scene.place("castle", 0, 5, 1), what="pawn")
    (pawn,) = scene.step(180).all("pawn")
    assert scene.where(pawn) != (7, 4)


def test_9_population_is_capped_by_farms_and_by_the_maximum():
    scene = Scene()
    scene.crowd("pawn", 0, 9, 1, 10, rows=3)
    castle = scene.all("castle")[0]
    for _ in range(3):
        scene.order("train", castle, what="pawn")
    assert scene.step()[castle]["production"]["queue"] == ["pawn"]
    farm = scene.place("farm", 0, 30, 4, hp=1)
    assert (scene.player()["pop"], scene.player()["popCap"]) == (10, 15)
    scene.place("warrior", 1, 32, 4)
    scene.until(lambda: farm not in scene)
    assert scene.player()["popCap"] == 10
    for column in range(9):
        scene.place("farm", 0, 2 * column, 0)
    assert scene.player()["popCap"] == 50
