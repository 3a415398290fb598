from typing import Any

import click

import orchestrator
from orchestrator.text import inert


def _numbers(ctx: click.Context, option: click.Parameter, text: str | None) -> list[int]:
    return [click.INT(piece, option, ctx) for piece in (text or "").replace(",", " ").split()]


@click.command()
@click.argument("run")
@click.argument("game", required=False)
@click.option("--out", metavar="FILE", help="A .html, .png or .gif.  [default: in RUN/replays]")
@click.option(
    "--at",
    metavar="TICK,...",
    callback=_numbers,
    help="A PNG's moments, or a GIF's first and last.  [default: six; the whole game]",
)
@click.option("--size", type=int, metavar="PIXELS", help="The map's longer side in a picture.")
@click.option("--area", metavar="L,T,R,B", callback=_numbers, help="Draw only these tiles.")
@click.option("--open", "launch", is_flag=True, help="Open the file when it is written.")
def replay(area: list[int], launch: bool, **options: Any) -> None:
    """Write a stored game as a page, a GIF or a PNG.

    GAME is a game_id, or the start of one. A recording of `serve` stands for both RUN and GAME.
    """
    if len(area) not in (0, 4):
        raise click.BadParameter("give left, top, right and bottom.", param_hint="--area")
    edges = (area[0], area[1], area[2], area[3]) if area else None
    path = orchestrator.save_replay(area=edges, **options)
    click.echo(inert(str(path)))
    if launch:
        click.launch(path.resolve().as_uri())
