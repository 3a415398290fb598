"""The figure of a league."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from orchestrator.report.figures import canvas
from orchestrator.report.figures.canvas import GREY, PALETTE
from orchestrator.studies.league.standings import Standings

HEIGHT = 3.9  # inches
MAX_FAMILIES = 6
LABEL_GAP = 0.05  # of the height, between the names of built-in bots


def strength_by_version(standings: Standings) -> Figure:
    """The strongest families' versions in the order of adding, over lines for the built-in bots."""
    rated = standings.table.set_index("bot")
    added = [member.name for member in standings.record.members if not member.built_in]
    own = rated.loc[added].assign(order=range(1, len(added) + 1)).query("games > 0")
    figure, axes = canvas.plot(
        "Strength by version",
        f"Elo with 95% intervals, and {canvas.label(standings.record.anchor)} at 0. "
        "A hollow mark is only a bound.",
        HEIGHT,
    )
    families = own.sort_values("elo", ascending=False)["family"].unique()[:MAX_FAMILIES]
    size = 30 if len(added) < 60 else 8
    for family, color in zip(families, PALETTE, strict=False):
        rows = own[own["family"] == family]
        measured = rows[rows["bound"] == ""]
        axes.plot(rows["order"], rows["elo"], color=color, linewidth=0.8, alpha=0.4)
        axes.vlines(measured["order"], measured["low"], measured["high"], color, alpha=0.6)
        faces = ["white" if bound else color for bound in rows["bound"]]
        axes.scatter(rows["order"], rows["elo"], size, faces, edgecolors=color, zorder=3)
    low, high = axes.get_ylim()
    low, high = min(low, -20), max(high, 20)
    axes.set(xlim=(0.5, len(added) + 0.5), ylim=(low, high), ylabel="Elo")
    axes.set_xlabel("Versions, in the order of adding")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    above = float("inf")
    for name, elo in rated["elo"][rated["built_in"] & rated["elo"].between(low, high)].items():
        axes.axhline(elo, color=GREY, linewidth=0.6, linestyle="--")
        above = min(elo, above - LABEL_GAP * (high - low))
        label = canvas.label(str(name), 13)
        axes.text(1.01, above, label, color=GREY, va="center", transform=axes.get_yaxis_transform())
    canvas.key(figure, [("●", c, family) for family, c in zip(families, PALETTE, strict=False)])
    return figure
