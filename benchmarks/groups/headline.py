"""Whole TinyHold games against microRTS."""

import subprocess
import tempfile
from collections.abc import Iterator

import orchestrator
from benchmarks.lineup import BOTS_OPTION, FIRST_SEED
from benchmarks.microrts import measure_peer
from benchmarks.row import Row
from benchmarks.tinyhold import cpu_seconds_so_far, play
from benchmarks.watched import ORCHESTRATE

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
    yield from _whole_commands(peer.ticks_per_second)


def _whole_commands(peer_ticks_per_second: float) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        seconds = _command_seconds(BOTS_OPTION, "--seeds=60", *_playing_into(folder))
        games = orchestrator.load(folder).games
    speed = games["ticks"].sum() / seconds
    yield Row(
        f"A whole command that plays {len(games):,} such games, start-up and report included",
        speed / peer_ticks_per_second,
        "× microRTS",
        at_least=7.2,
        detail=f"{speed:,.0f} ticks per CPU-second; {seconds:.1f} s in all",
    )
    with tempfile.TemporaryDirectory() as folder:
        orchestrator.run("rush,economy,expert", MAP, workers=0, out=folder)
        seconds = _command_seconds("report", folder)
    yield Row("`orchestrate report` on the README's tournament", seconds, "CPU-s", at_most=2)


def _playing_into(folder: str) -> list[str]:
    return [f"--maps={MAP}", f"--seed={FIRST_SEED}", "--workers=0", f"--out={folder}"]


def _command_seconds(*arguments: str) -> float:
    began = cpu_seconds_so_far()
    subprocess.run([*ORCHESTRATE, *arguments], check=True, capture_output=True)
    return cpu_seconds_so_far() - began
