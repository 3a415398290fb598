"""The `orchestrate` command.

Each module here without a leading underscore holds the subcommand of its name. Since `--help`
imports all of these modules, they keep slow imports inside their functions.
"""

import gc
import io
import os
import pkgutil
import signal
import sys
from importlib import import_module
from itertools import pairwise
from typing import Any, TextIO

import click

from orchestrator.cli._playing import INCOMPLETE, INTERRUPTED
from orchestrator.cli._tournament import play, tournament_options
from orchestrator.errors import ArenaError, NoVerdict
from orchestrator.text import did_you_mean, inert

GROUPS = {
    "Write a bot, and find out whether it is better": ("new", "compare", "league", "web"),
    "Find out why it loses": ("games", "explain", "replay", "debug"),
    "Improve it": ("probe", "tune", "train"),
    "Study results and rules": ("ratings", "report", "verify", "balance"),
    "See what there is": ("bots", "maps", "drills"),
    "Play the real games": ("serve", "fidelity", "host", "join"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]

    def get_command(self, ctx: click.Context, name: str) -> click.Command:
        if name not in (known := self.list_commands(ctx)):
            if ctx.params.get("bots"):
                ctx.fail(f"{name!r} belongs to no option. Join names with commas and no spaces.")
            ctx.fail(f"There is no command {name!r}. {did_you_mean(name, known)}")
        members = vars(import_module(f"{__name__}.{name}")).values()
        return next(member for member in members if isinstance(member, click.Command))

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The commands come first, by task, and then the options of a tournament."""
        for title, names in GROUPS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(title):
                formatter.write_dl(
                    [
                        (name.ljust(8), each.get_short_help_str(86))
                        for name, each in commands.items()
                    ]
                )
        click.Command.format_options(self, ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except NoVerdict as error:
            click.echo(inert(str(error)), err=True)
            ctx.exit(INCOMPLETE)
        except (ArenaError, OSError) as error:
            raise click.ClickException(inert(str(error))) from None


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@tournament_options
@click.version_option(package_name="tinyhold-arena")
@click.pass_context
def orchestrate(ctx: click.Context, /, **options: Any) -> None:
    """Play a tournament between game bots, and rate them.

    \b
        orchestrate --bots rush,economy,expert --maps random-forest-96
    """
    if ctx.invoked_subcommand is None:
        play(ctx, **options)
    elif any(
        ctx.get_parameter_source(key) != click.core.ParameterSource.DEFAULT for key in options
    ):
        ctx.fail(f"Put the options after {ctx.invoked_subcommand!r}.")


class _Unbreakable(io.FileIO):
    """Drops output once the reader has closed the pipe, as `head` does, so the work goes on."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def _unbreakable(stream: TextIO) -> TextIO:
    output = io.BufferedWriter(_Unbreakable(stream.fileno(), "w", closefd=False))
    # A bot's name may have characters that the terminal's encoding lacks.
    return io.TextIOWrapper(output, stream.encoding, "backslashreplace", line_buffering=True)


def main() -> None:
    in_process = "--workers=0" in sys.argv or ("--workers", "0") in pairwise(sys.argv)
    in_process |= sys.argv[1:2] == ["debug"]
    if in_process and "PYTHONHASHSEED" not in os.environ and sys.gettrace() is None:
        # Restart with the workers' hash seed. Otherwise a built-in bot that loops over a set of
        # strings would play differently here.
        os.execve(
            sys.executable,
            [sys.executable, *sys.orig_argv[1:]],
            os.environ | {"PYTHONHASHSEED": "0"},
        )
    # The libraries' imports and the figures make many objects and little garbage.
    gc.set_threshold(100_000)
    # Otherwise each of NumPy's and SciPy's idle threads spins for a tenth of a second at a time.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout, sys.stderr = (
        stream and _unbreakable(stream) for stream in (sys.stdout, sys.stderr)
    )
    orchestrate(prog_name="orchestrate")
