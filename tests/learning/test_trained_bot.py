"""What `orchestrate train` writes is an ordinary bot. Random weights here spare torch."""

from pathlib import Path

import numpy as np
import pytest

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.tinyhold import Match
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.learning.files import Checkpoint, Files, packed
from orchestrator.tinyhold.learning.history import History
from orchestrator.tinyhold.wire.host import link
from orchestrator.tournament.bots.standalone import python_bot
from tests.wire.support import KEY, built_in, outsider, play, served, setup_of
from tinyhold_bots.macro import Macro
from tinyhold_bots.macro.features import NAMES
from tinyhold_bots.macro.learned import Network

OPTIONS = sum(map(len, Macro.choices.values()))
MAP, TICKS = "random-open-40", 3000


def write_pupil(features=None):
    matrix = np.random.default_rng(0).normal(size=(OPTIONS, features or len(NAMES)))
    network = packed(Network([matrix / 4, np.zeros(OPTIONS)]))
    files = Files(GAME, "pupil")
    files.folder.mkdir(parents=True, exist_ok=True)
    files.write(Checkpoint(History(1), b"", network, []))


def in_process():
    return Match(MAP, 1, bots=["rush", "pupil"], max_ticks=TICKS).play().state_hash


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pupil()


@pytest.mark.slow
def test_it_plays_the_same_game_in_a_tournament_and_joins_a_league():
    run = orchestrator.run("rush,pupil", MAP, 1, max_ticks=TICKS, workers=0)
    assert in_process() in run.games["state_hash"].tolist()
    assert run.manifest.bots["pupil"].repeatable
    assert orchestrator.League(Path("league")).add("pupil").startswith("pupil")


@pytest.mark.slow
def test_it_plays_the_same_game_when_it_is_served(monkeypatch):
    monkeypatch.setattr(link, "CONFIG_SECONDS", 60)  # for a busy machine
    with (
        python_bot(GAME, "pupil") as make_bot,
        served(lambda: make_bot(1)) as (port, reports),
        outsider(url=f"ws://127.0.0.1:{port}", key=KEY) as remote,
    ):
        played = play(setup_of(MAP, 1, TICKS), built_in("rush"), remote)
    assert played.state_hash == in_process(), reports


def test_weights_that_do_not_fit_are_named():
    write_pupil(features=3)
    with pytest.raises(ValueError, match="weights are for 3 features"):
        in_process()


def test_weights_that_the_training_did_not_write_are_never_replaced():
    running = Files(GAME, "pupil")
    running.weights.write_bytes(b"precious")
    for attempt in (lambda: Files(GAME, "pupil"), lambda: running.write(running.read())):
        with pytest.raises(ArenaError, match="is not what the training"):
            attempt()
    assert running.weights.read_bytes() == b"precious"


def test_a_crash_between_the_checkpoint_and_the_weights_does_not_stop_a_resumption():
    weights = Path("bots/pupil/weights.npz")
    earlier = weights.read_bytes()
    write_pupil(features=3)
    weights.write_bytes(earlier)
    files = Files(GAME, "pupil")
    files.write(files.read())
    assert Network.load(weights).shape == (3, OPTIONS)


@pytest.mark.parametrize(
    ("name", "paths"),
    [
        ("master", ["bots/master/.keep"]),
        ("mine", ["bots/mine/.keep", "bots/mine.py"]),
        ("mine", ["bots/mine/.keep", "bots.toml"]),
        ("mine", ["bots/mine/bot.py", "bots/mine/bots.toml"]),
        ("mine", ["bots/mine/other.py"]),
        ("mine", ["bots/mine"]),
    ],
)
def test_a_name_that_stands_for_another_bot_is_refused(name, paths):
    for path in map(Path, paths):
        path.parent.mkdir(exist_ok=True)
        path.write_text('[mine]\ncommand = "true"\n' if path.suffix == ".toml" else "")
    with pytest.raises(ArenaError, match="already"):
        Files(GAME, name)


def test_a_removed_bot_is_written_again_in_spite_of_its_bytecode():
    Path("bots/pupil/__pycache__").mkdir()
    Path("bots/pupil/bot.py").unlink()
    write_pupil()
    assert Files(GAME, "pupil").bot_class().__name__ == "Trained"
