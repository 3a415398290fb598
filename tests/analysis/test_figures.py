import numpy as np
import pytest

from benchmarks.simulated import simulate_games
from orchestrator.analysis import rate
from orchestrator.report.figures import canvas, standings


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("width", [canvas.WIDTH, canvas.NARROW_WIDTH])
@pytest.mark.parametrize("name", ["i", "W" * 40, "日本" * 20])
def test_the_margins_fit_the_names(name, width):
    ratings = rate(simulate_games({name: 0, "x": 50}, 4, np.random.default_rng(2)))

    def figures():
        yield "sides", (figure := standings.sides(ratings))
        figure.draw_without_rendering()
        [axes] = figure.axes
        box = axes.get_tightbbox().transformed(figure.dpi_scale_trans.inverted())
        assert (box.x0, width - box.x1) == pytest.approx((canvas.EDGE, canvas.EDGE), abs=0.05)
        lowest_line = min(text.get_window_extent().y0 for text in figure.texts)
        assert 0 < axes.get_tightbbox().y0 < axes.get_tightbbox().y1 < lowest_line

    assert list(canvas.to_images(figures(), width)) == ["sides"]
