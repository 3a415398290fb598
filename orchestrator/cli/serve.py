from pathlib import Path

import click

import orchestrator


@click.command()
@click.argument("bot")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="[default: 7777, or 7778 if the bot itself has 7777]",
)
@click.option(
    "--key", help="16 to 128 letters, digits, _ and -.  [default: the bot's own, or a new one]"
)
@click.option(
    "--save",
    default="captured",
    type=click.Path(file_okay=False, path_type=Path),
    show_default=True,
    help="Where the game's rules and maps are saved.",
)
@click.option("--no-record", is_flag=True, help="Do not keep the games in results/recordings.")
def serve(bot: str, port: int | None, key: str | None, save: Path, no_record: bool) -> None:
    """Let a bot play the real TinyHold in your browser."""
    orchestrator.serve(bot, port=port, key=key, save=save, record=not no_record)
