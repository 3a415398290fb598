"""The figure of a league."""

from itertools import pairwise
from math import ceil

from matplotlib.figure import Figure

from orchestrator.report.figures import canvas
from orchestrator.report.figures.canvas import GREY, PALETTE
from orchestrator.studies.league.standings import Standings

HEIGHT = 4.2  # inches
MAX_FAMILIES = 6
LABEL_GAP = 0.05  # of the height, between the names of built-in bots
NAMES_AN_INCH = 2.5  # of versions, along the axis


def strength_by_version(standings: Standings) -> Figure:
    """The strongest families' versions in the order of adding, over lines for the built-in bots."""
    rated = standings.table.set_index("bot")
    added = [member.name for member in standings.record.members if not member.built_in]
    own = rated.loc[added].query("games > 0")
    families = own.sort_values("elo", ascending=False)["family"].unique()[:MAX_FAMILIES]
    own = own[own["family"].isin(families)]
    own = own.assign(order=range(len(own)))
    subtitle = "Elo with 95% intervals, in the order of adding. Dashed lines are built-in bots."
    subtitle += " A hollow mark is a guess." * bool((own["bound"] != "").any())
    figure, axes = canvas.plot("Strength by version", subtitle, HEIGHT)
    size = 50 if len(own) < 60 else 12
    for family, color in zip(families, PALETTE, strict=False):
        rows = own[own["family"] == family]
        measured = rows[rows["bound"] == ""]
        axes.plot(rows["order"], rows["elo"], color=color, linewidth=0.8, alpha=0.4)
        axes.vlines(measured["order"], measured["low"], measured["high"], color, alpha=0.6)
        faces = ["white" if bound else color for bound in rows["bound"]]
        points = axes.scatter(rows["order"], rows["elo"], size, faces, edgecolors=color, zorder=3)
        points.set_urls(list(map(canvas.bot_url, rows.index)))
    low, high = axes.get_ylim()
    low, high = min(low, -20), max(high, 20)
    axes.set(xlim=(-0.5, len(own) - 0.5), ylim=(low, high), ylabel="Elo")
    named = own[:: -ceil(len(own) / (NAMES_AN_INCH * (canvas.page_width() - 2)))]
    axes.set_xticks(named["order"], [canvas.label(name, 14) for name in named.index])
    if len(named) > canvas.page_width() - 1.5:
        axes.tick_params("x", labelrotation=90)

    # A name stands at its own line's height, or the line is left out.
    lines = rated.query("built_in and bound != 'open'")["elo"]
    lines = lines[lines.between(low, high)]
    drawn: list[float] = []
    for name in sorted(lines.index, key=lambda name: name != standings.record.anchor):
        heights = sorted([*drawn, elo := lines[name]])
        if all(b - a >= LABEL_GAP * (high - low) for a, b in pairwise(heights)):
            drawn = heights
            axes.axhline(elo, color=GREY, linewidth=0.6, linestyle="--")
            place = {"va": "center", "transform": axes.get_yaxis_transform()}
            axes.text(1.01, elo, canvas.label(name, 15), place, c=GREY, url=canvas.bot_url(name))
    if len(families) > 1:
        canvas.key(figure, [("●", c, name) for name, c in zip(families, PALETTE, strict=False)])
    return figure
