"""The learning curves."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from orchestrator.report.figures import canvas
from orchestrator.tinyhold.learning.history import RECENT_GAMES, History

HEIGHT = 4.7  # inches
MOST_POINTS = 300
FEWEST_GAMES = 10  # for a point
LINES = (("━", "solid"), ("┅", "dashed"), ("┈", "dotted"))


def curves_svg(name: str, history: History) -> bytes:
    return canvas.to_images(_figures(name, history))["curves"].svg


def _figures(name: str, history: History) -> Iterator[tuple[str, Figure]]:
    subtitle = f"Games won in training, of the latest {RECENT_GAMES} or so against each opponent."
    figure, axes = canvas.plot(f"How {canvas.label(name)} learned", subtitle, HEIGHT)
    rounds, entries = history.rounds, []
    counts = range(len(rounds), 0, -(len(rounds) // MOST_POINTS + 1))
    opponents = dict.fromkeys(name for each in rounds for name in sorted(each.results))  # as met
    for number, opponent in enumerate(opponents):
        points = [(rounds[n - 1].seconds / 60, *history.recent(opponent, n)) for n in counts[::-1]]
        points = [point for point in points if point[2] >= FEWEST_GAMES]
        lap, shade = divmod(number, len(canvas.PALETTE))
        color, (symbol, style) = canvas.PALETTE[shade], LINES[lap % len(LINES)]
        shares = [100 * wins / games for _, wins, games in points]
        axes.plot([point[0] for point in points], shares, color=color, linestyle=style)
        entries.append((symbol, color, opponent))
    axes.set(xlabel="minutes", ylabel="games won, %", ylim=(-2, 102))
    axes.set_xlim(left=0)
    axes.grid(axis="y")
    canvas.key(figure, entries)
    yield "curves", figure
