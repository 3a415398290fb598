"""Measure every row, or only the named groups: `python -m benchmarks [GROUP...]`."""

import importlib
import pkgutil
import platform

import click

from benchmarks import groups

GROUPS = [module.name for module in pkgutil.iter_modules(groups.__path__)]


@click.command(help="Print each benchmark row beside its target. Run it on a quiet machine.")
@click.argument("names", nargs=-1, type=click.Choice(GROUPS))
def main(names: tuple[str, ...]) -> None:
    click.echo(f"{platform.machine()}, Python {platform.python_version()}\n")
    click.echo("| what | measured | target | from |\n|---|---|---|---|")
    missed = 0
    for name in names or GROUPS:
        for row in importlib.import_module(f"{groups.__name__}.{name}").measure():
            value = f"{row.value:,.0f}" if row.value >= 1000 else f"{row.value:.3g}"
            target = row.target if row.met else f"{row.target}: **missed**"
            click.echo(f"| {row.what} | {value} {row.unit} | {target} | {row.detail} |")
            missed += not row.met
    raise SystemExit(bool(missed))


if __name__ == "__main__":
    main()
