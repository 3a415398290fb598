"""Whole TinyHold games against microRTS."""

from collections.abc import Iterator

from benchmarks.lineup import FIRST_SEED
from benchmarks.microrts import measure_peer
from benchmarks.row import Row
from benchmarks.tinyhold import play

MAP = "random-forest-96"


def measure() -> Iterator[Row]:
    peer = measure_peer()
    play(MAP, 1)  # imports what a run needs
    ours = play(MAP, 30)
    games = ours.games
    yield Row(
        f"Round robin of six on {MAP}: ticks per CPU-second",
        ours.ticks_per_second / peer.ticks_per_second,
        "× microRTS",
        at_least=8,
        detail=f"{ours.ticks_per_second:,.0f} against {peer.ticks_per_second:,.0f}; "
        f"{len(games)} games from seed {FIRST_SEED}",
    )
    for what, ticks_per_second, target in (
        ("microRTS's bare engine", peer.bare_ticks_per_second, 2),
        ("the same with its checks of actions skipped", peer.unchecked_ticks_per_second, None),
    ):
        unit_ticks = ticks_per_second * peer.units
        yield Row(
            f"The same games in unit-ticks, against {what}",
            ours.unit_ticks_per_second / unit_ticks,
            "×",
            at_least=target,
            detail=f"{ours.unit_ticks_per_second / 1e6:.1f} against {unit_ticks / 1e6:.1f} million",
        )
    yield Row(
        "Units and buildings on the field in those games",
        games["unit_ticks"].sum() / games["ticks"].sum(),
        "on average",
        at_least=40,
        detail=f"microRTS has {peer.units:.1f}",
    )
    yield Row("Their median length", games["ticks"].median(), "ticks", 5000, 20_000)
    yield Row("Decided among them", 100 * games["outcome"].eq("decided").mean(), "%", at_least=95)
