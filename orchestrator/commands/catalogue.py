"""The commands that say which bots, maps and drills there are."""

from __future__ import annotations

import ast
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from orchestrator.errors import ArenaError
from orchestrator.game import Setup, check_seed
from orchestrator.installed import DEFAULT_GAME, load_game
from orchestrator.tournament.options import FIRST_SEED, make_conditions

if TYPE_CHECKING:
    from orchestrator.tournament.bots.listing import Listing
    from orchestrator.tournament.bots.naming import BotName


class BotFiles(NamedTuple):
    name: str
    fingerprint: str
    files: dict[str, str]  # each with the reason why it is part of the version


def bots(*, game: str = DEFAULT_GAME) -> list[Listing]:
    """The bots that have a name here. None of the user's code is executed."""
    from orchestrator.tournament.bots.listing import listings

    return listings(load_game(game))


def bot_files(bot: BotName, *, game: str = DEFAULT_GAME) -> BotFiles:
    """What the bot's version consists of. It plays its first game, as in a run."""
    from orchestrator.tournament.bots.registry import find_bots
    from orchestrator.tournament.bots.versions.contents import contents

    [entrant] = find_bots(load_game(game), [bot])
    return BotFiles(entrant.name, entrant.fingerprint, contents(entrant.frozen))


def maps(*, game: str = DEFAULT_GAME) -> dict[str, str]:
    """Each map's name or pattern, with its description."""
    return dict(load_game(game).maps)


def draw_map(
    name: str,
    *,
    seed: int = FIRST_SEED,
    teams: bool = False,
    out: str | PathLike[str] | None = None,
    game: str = DEFAULT_GAME,
) -> Path:
    """Write a picture of the map, by default to NAME-SEED.png, and return its path."""
    played = load_game(game)
    check_seed(seed)
    source = played.find_map(name)
    figure = played.draw_map(Setup(source, seed, make_conditions(played, teams=teams)))
    path = Path(out or f"{Path(source.name).stem}-{seed}.png")
    try:
        figure.savefig(path)
    except (OSError, ValueError) as error:
        raise ArenaError(f"Cannot write {path}: {error}") from None
    return path


def drills(*, game: str = DEFAULT_GAME) -> dict[str, str]:
    """The drills that have a name here, with their descriptions. No drill's code is executed."""
    from orchestrator.studies.drills.naming import drill_files
    from orchestrator.tournament.bots.source_text import parse_file

    found = {}
    for name, path in drill_files(load_game(game)).items():
        classes = [node for node in parse_file(path).body if isinstance(node, ast.ClassDef)]
        about = next(filter(None, map(ast.get_docstring, reversed(classes))), str(path))
        found[name] = about.splitlines()[0]
    return found
