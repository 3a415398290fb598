import pytest
from PIL import ImageColor

import orchestrator
from core_ext.tuxanci.names import GHOST, HIDDEN
from orchestrator.replay.film import SLOT_COLOURS, Layer
from orchestrator.replay.tracks import Tracks, columns_of
from orchestrator.tuxanci import looks
from tests.replay.watching import card, colour_at, seek, spot, watch

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def duels(tmp_path_factory):
    """Each game's replay and kills."""
    out = tmp_path_factory.mktemp("duels")
    run = orchestrator.run("hunter,collector", game="tuxanci", seeds=3, workers=0, out=out)
    rows = map(run.row, run.games.game_id)
    return [
        (
            run.replay(r.game_id),
            run.game.review(run.setup_of(r), run.commands(r.game_id), r.ticks).kills,
        )
        for r in rows
    ]


def shown(tracks, tick, look):
    things = tracks.at(tick)
    found = things["look"] == look
    return set(zip(*(things[name][found].tolist() for name in ("slot", "x", "y")), strict=True))


def test_every_death_shows_its_killer_even_with_no_shot_in_sight(duels):
    unseen = 0
    for replay, kills in duels:
        tracks = Tracks(replay.film)
        for kill in kills:
            assert (kill.killer, kill.x, kill.y) in shown(tracks, kill.tick, looks.KILL)
            assert kill.killer in {slot for slot, *_ in shown(tracks, kill.tick, looks.KILLER)}
            before = tracks.at(kill.tick - 1)["look"]
            unseen += all(replay.film.looks[look].layer != Layer.EFFECTS for look in before)
    assert unseen


def test_a_ghost_and_a_hidden_tux_look_it(duels):
    seen = set()
    for replay, _ in duels:
        rows = columns_of(replay.film)
        alive = (rows["health"] == 1) & (rows["look"] >= 0)
        pairs = zip(rows["detail_2"][alive], rows["look"][alive], strict=True)
        seen |= {(bonus, replay.film.looks[look].name) for bonus, look in pairs}
    assert {pair for pair in seen if pair[1] != "tux" or pair[0] in (GHOST, HIDDEN)} == {
        (GHOST, "ghost tux"),
        (HIDDEN, "hidden tux"),
    }


def test_a_tux_stays_selected_through_its_death_and_its_respawn(tab, duels, tmp_path):
    replay, kills = duels[0]
    kill = next(kill for kill in kills if kill.killer != kill.victim)
    watch(tab, replay.save(tmp_path / "duel.html"), kill.tick)
    tip = spot(tab, replay.film, kill.x, kill.y - 27)
    assert colour_at(tab, tip) == ImageColor.getrgb(SLOT_COLOURS[kill.killer])
    tab.click(spot(tab, replay.film, kill.x, kill.y))
    corpse = card(tab)
    assert (corpse["title"], corpse["Killed by"]) == ("corpse", "the enemy")
    assert corpse["With"].rstrip("s") in replay.story.battles[kills.index(kill)].told[0]
    next_death = next(k.tick for k in kills if k.victim == kill.victim and k.tick > kill.tick)
    for tick in (next_death - 1, 0):
        seek(tab, tick)
        assert (card(tab)["title"][-3:], card(tab)["Owner"]) == ("tux", corpse["Owner"])


def test_a_click_beside_a_long_wall_selects_nothing(tab, duels, tmp_path):
    film = (replay := duels[0][0]).film
    things = Tracks(film).at(0)
    places = [
        (x, y, film.looks[n]) for x, y, n in zip(*map(things.get, ("x", "y", "look")), strict=True)
    ]

    def halves(look):
        return [
            max(abs(p[axis]) for s in look.shapes for p in s.points) * film.tile for axis in (0, 1)
        ]

    def is_bare(x, y):
        return all(
            abs(x - a) > halves(look)[0] + 10 or abs(y - b) > halves(look)[1] + 10
            for a, b, look in places
        )

    wall, floor = next(
        ((x, y), (x + across, y + down))
        for x, y, look in places
        if look.name == "wall" and (reach := 0.9 * look.reach * film.tile)
        for across, down in ((reach, 0), (0, reach))
        if is_bare(x + across, y + down)
    )
    watch(tab, replay.save(tmp_path / "duel.html"))
    tab.click(spot(tab, film, *wall))
    assert card(tab)["title"] == "wall"
    tab.click(spot(tab, film, *floor))
    assert card(tab) is None
