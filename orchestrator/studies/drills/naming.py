"""What the name of a drill stands for: a file, a class or a stored moment."""

import os
import sys
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from orchestrator.bot import Parameter
from orchestrator.drill import BaseDrill, HasDrills, HasRecordings, Moment
from orchestrator.errors import ArenaError
from orchestrator.game import Game
from orchestrator.installed import arena_packages
from orchestrator.replay.review import HasReviews
from orchestrator.text import did_you_mean, digest
from orchestrator.tournament.bots.entrant import checked_settings
from orchestrator.tournament.bots.naming import split_settings
from orchestrator.tournament.bots.ownership import Ownership, ownership_of
from orchestrator.tournament.bots.source_text import imported_names, parse
from orchestrator.tournament.options import MAX_TICKS, RESULTS

FOLDER = Path("drills")
MAX_BYTES = 1 << 20  # of a drill's file or pickle, which goes to a worker with each batch
ONE_FILE = "A drill is frozen as one file, so put all that it needs into that file."

DrillName = str | os.PathLike[str] | type[BaseDrill]


class DrillCode(NamedTuple):
    name: str
    file: str  # as in `FrozenDrill`
    content: bytes
    digest: str
    settings: Mapping[str, str] = {}
    stored_line: str = ""


class StoredMoment(NamedTuple):
    name: str
    moment: Moment
    side: int
    opponent: str  # the bot that had the other side, as the run froze it
    ticks: int
    stored_line: str = ""  # as in `FrozenDrill`


def with_drills(game: Game) -> HasDrills:
    if not isinstance(game, HasDrills):
        raise ArenaError(f"The game {game.name} has no drills.")
    return game


def users_files() -> Ownership:
    return ownership_of([str(Path.cwd())], arena_packages())


def drill_files(game: Game) -> dict[str, Path]:
    """The drills that have names: the built-in ones, and those in drills/."""
    return {path.stem: path for path in sorted(FOLDER.glob("*.py"))} | {**with_drills(game).drills}


def code_of(game: Game, given: DrillName) -> DrillCode:
    base = with_drills(game).drill_class
    if isinstance(given, type) and issubclass(given, base):
        return _of_class(given.__name__, given)
    if not isinstance(given, str | os.PathLike):
        raise ArenaError(f"{given!r} is not a name, a path or a class of {game.name} drills.")
    text = os.fspath(given).strip()
    if text.endswith(".py") and Path(text).is_file():
        return _of_file(Path(text))
    name, settings = split_settings(text.partition("@")[0] if ".py:" not in text else text)
    if _is_recording(game, text) or ("@" in text and ".py" not in text):
        found = stored_moment(game, text)
        fields = dict(zip(("start", "side", "opponent", "ticks"), found[1:5], strict=True))
        code = _of_class(found.name, type("Moment", (base,), fields))
        return code._replace(digest=digest(found.side, found.ticks), stored_line=found.stored_line)
    if name.endswith(".py"):
        if not (path := Path(os.path.expanduser(name))).is_file():  # noqa: PTH111 (~nobody)
            raise ArenaError(f"There is no file {name}.")
    elif (path := (files := drill_files(game)).get(name, FOLDER)) == FOLDER:
        raise ArenaError(f"There is no drill {name!r}. {did_you_mean(name, files)}")
    elif path != (own := FOLDER / f"{name}.py") and own.is_file():
        raise ArenaError(
            f"{name!r} is both a built-in drill and {own}. Rename the file, or write ./{own}."
        )
    return _of_file(path)._replace(settings=settings)


def stored_moment(game: Game, text: str) -> StoredMoment:
    """`text` is `GAME:tick=N@RUN`, with `side` and `ticks` as further settings."""
    from orchestrator.replay.stored import check_hash  # here, since these are slow to import
    from orchestrator.store.stored_run import StoredRun
    from orchestrator.studies.drills.stored_line import line_of, until_defeat

    if _is_recording(game, text):
        return _recorded_moment(game, text)
    head, _, folder = text.partition("@")
    game_id, texts = split_settings(head)
    if not (game_id and folder and "tick" in texts):
        raise ArenaError(f"Write a stored moment as GAME:tick=N@RUN, not as {text!r}.")
    path = Path(folder).expanduser()
    run = StoredRun(RESULTS / folder if not path.is_dir() and (RESULTS / folder).is_dir() else path)
    if run.manifest.game != game.name:
        raise ArenaError(f"{run.path} is a run of {run.manifest.game!r}, another game.")
    row = run.row(game_id)
    letter = texts.pop("side", "b" if row.score_a > 0.5 else "a").lower()
    if letter not in ("a", "b"):
        raise ArenaError(f"side is a for {row.bot_a} or b for {row.bot_b}, not {letter!r}.")
    ticks = with_drills(game).drill_class.ticks
    known = {
        "tick": Parameter(0, 0, row.ticks - 1, ""),
        "ticks": Parameter(ticks, 1, MAX_TICKS, ""),
    }
    numbers = checked_settings(row.game_id, known, texts, "game")
    setup, commands, tick = run.setup_of(row), run.commands(row.game_id), int(numbers["tick"])
    check_hash(row, game.replay_hash(setup, commands, row.ticks))
    side, ticks, stored_line = "ab".index(letter), int(numbers.get("ticks", ticks)), ""
    if isinstance(game, HasReviews) and not setup.conditions.drill:
        review = game.review(setup, commands, row.ticks)
        ticks = ticks if "ticks" in numbers else until_defeat(review, side, tick, ticks)
        stored_line = line_of(review, row, side, tick, ticks, game.tick_seconds)
    return StoredMoment(
        f"{row.game_id[:8]}:tick={tick},side={letter}",
        with_drills(game).moment(setup, commands, tick),
        side,
        f"{(row.bot_b, row.bot_a)[side]}@{run.path}",
        ticks,
        stored_line,
    )


def _is_recording(game: Game, text: str) -> bool:
    return isinstance(game, HasRecordings) and text.partition(":")[0].endswith(
        game.recording_suffix
    )


def _recorded_moment(game: Game, text: str) -> StoredMoment:
    """`text` is `RECORDING:tick=N`, with `opponent` and `ticks` as further settings."""
    assert isinstance(game, HasRecordings)
    file, texts = split_settings(text)
    if "tick" not in texts:
        raise ArenaError(f"Write a recorded moment as RECORDING:tick=N, not as {text!r}.")
    opponent, ticks = texts.pop("opponent", game.anchor_bot), with_drills(game).drill_class.ticks
    known = {"tick": Parameter(0, 0, MAX_TICKS, ""), "ticks": Parameter(ticks, 1, MAX_TICKS, "")}
    name = Path(file).name.removesuffix(game.recording_suffix)
    numbers = checked_settings(name, known, texts, "recording")
    moment, side = game.recorded_moment(Path(file), tick := int(numbers["tick"]))
    ticks = int(numbers.get("ticks", ticks))
    return StoredMoment(f"{name}:tick={tick}", moment, side, opponent, ticks)


def _of_file(path: Path) -> DrillCode:
    _check_size(path.stem, path.stat().st_size)
    _refuse_own_modules(path.stem, imported_names(parse(path), ""), path.parent)
    content = path.read_bytes()
    return DrillCode(path.stem, str(path), content, digest(content))


def _of_class(name: str, drill: type[BaseDrill]) -> DrillCode:
    """The class travels whole, as it is in this session, even if it has a module."""
    import cloudpickle  # here, since these are slow to import

    from orchestrator.tournament.bots.pickled_classes import dump

    homes = {base.__module__ for base in drill.__mro__}
    own = [sys.modules[home] for home in homes & sys.modules.keys() if _is_users(home)]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        content, description = dump(drill, f"The drill {name}")
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
    _check_size(name, len(content))
    _refuse_own_modules(name, description.modules - homes - {"__main__"}, Path())
    return DrillCode(name, "", content, description.digest)


def _check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise ArenaError(f"The drill {name} is larger than {MAX_BYTES >> 20} MB.")


def _refuse_own_modules(name: str, modules: Iterable[str], folder: Path) -> None:
    for top in sorted({module.partition(".")[0] for module in modules}):
        is_beside = not find_spec(top) and any(folder.glob(f"{top}*"))
        if is_beside or _is_users(top):
            raise ArenaError(f"The drill {name} uses your module {top}. {ONE_FILE}")


def _is_users(module: str) -> bool:
    spec = (
        getattr(sys.modules[module], "__spec__", None)
        if module in sys.modules
        else find_spec(module)
    )
    return bool(spec and users_files().is_users(spec.origin or ""))
