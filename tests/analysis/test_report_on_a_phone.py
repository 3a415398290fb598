import io
import re
from base64 import b64decode

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from benchmarks.simulated import SimulatedRun, simulate_games
from orchestrator.analysis import rate
from orchestrator.analysis.report import write_report
from orchestrator.cli import orchestrate
from orchestrator.report.wording import percent
from tests.tabs.tab import DESKTOP, LANDSCAPE, PORTRAIT

pytestmark = pytest.mark.slow

BOTS = ["expert", "archers", "rush:wave=12,barracks=3,wood_percent=27", "turtle", "spears", "idle"]
ARROW = (0xD5, 0xDA, 0xE0)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    elo = {bot: -60 * place for place, bot in enumerate(BOTS)}
    maps = ["random-forest-96", "random-open-48", "poc-64x64"]
    games = simulate_games(elo, 6, np.random.default_rng(2), maps=maps)
    return SimulatedRun(tmp_path_factory.mktemp("run"), games)


@pytest.fixture(scope="module")
def report(run):
    return write_report(run).as_uri()


def smallest_text(tab):
    """In pixels on the screen, for each figure."""
    sizes = []
    for source, width in zip(*(tab.each("img", n) for n in ("currentSrc", "width")), strict=True):
        svg = b64decode(source.partition(",")[2]).decode()
        scale = width / float(re.search(r'viewBox="0 0 ([\d.]+)', svg)[1])
        sizes.append(scale * min(map(float, re.findall(r"font[^;]*?([\d.]+)px", svg))))
    return sizes


@pytest.mark.parametrize("size", [PORTRAIT, LANDSCAPE, DESKTOP], ids=str)
def test_figures_are_legible_and_the_page_is_no_wider_than_the_screen(tab, report, size):
    tab.open(report, size)
    assert min(smallest_text(tab)) >= 9
    assert tab.first("html", "scrollWidth") <= size[0]


def test_the_cross_table_is_text(tab, run, report):
    tab.open(report, PORTRAIT)
    table = rate(run.games).cross_table
    assert tab.each("#match-ups thead th") == tab.each("#match-ups tbody th") == list(table.index)
    scores = [percent(score) if score >= 0 else "·" for score in table.to_numpy().ravel()]
    assert tab.each("#match-ups tbody td") == scores


def test_a_table_shows_an_arrow_for_as_long_as_more_of_it_is_to_the_right(tab, report):
    def has_arrow():
        x, y = tab.point("#ranking .scroll", 0.98, 0.1)
        ratio = tab.evaluate("devicePixelRatio")
        screen = Image.open(io.BytesIO(tab.screenshot())).convert("RGB")
        return screen.getpixel((x * ratio, y * ratio)) == ARROW

    tab.open(report, PORTRAIT)
    assert has_arrow()
    tab.first("#ranking .scroll", "scrollTo(10_000, 0)")
    assert not has_arrow()
    assert tab.box("#ranking td:last-child")["right"] <= PORTRAIT[0]
    tab.open(report, DESKTOP)
    assert not has_arrow()


@pytest.mark.parametrize(
    ("command", "heading"),
    [
        ("tune rush --params wave,workers --drill opening:ticks=200 --games 300", "Tuning rush"),
        ("balance --set units.archer.maxHp=30 --bots rush,idle --seeds 2", "What the rules"),
    ],
)
def test_the_figures_of_a_study_fit_a_phone(tab, tmp_path, command, heading):
    options = ["--maps", "random-open-32", "--workers", "0", "--out", str(tmp_path)]
    CliRunner().invoke(orchestrate, [*command.split(), *options], catch_exceptions=False)
    tab.open((tmp_path / "report.html").as_uri(), PORTRAIT)
    assert tab.first("h1").startswith(heading)
    assert max(tab.each("img", "width")) <= PORTRAIT[0]
    assert min(smallest_text(tab)) >= 9


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    out = tmp_path_factory.mktemp("comparison")
    command = "compare rush:wave=12 rush --maps random-open-48 --max-pairs 6 --workers 0 --out"
    CliRunner().invoke(orchestrate, [*command.split(), str(out)], catch_exceptions=False)
    return (out / "report.html").as_uri()


@pytest.mark.parametrize("size", [PORTRAIT, DESKTOP], ids=str)
def test_a_comparison_opens_with_its_verdict_and_leads_to_its_games(tab, comparison, size):
    tab.open(comparison, size)
    assert tab.each("h3")[:3] == ["Verdict", "Lead and margin", "Evidence"]
    assert tab.box("section:nth-of-type(2)")["bottom"] < size[1]
    assert "Better than next" not in tab.first("body")
    assert min(smallest_text(tab)) >= 9
    assert tab.first("html", "scrollWidth") <= size[0]
    tab.follow("a[href='games.html']")
    tab.wait_for("document.getElementById('match-ups')")
    assert tab.each("#match-ups th")[2:5] == ["Wins", "Draws", "Losses"]
