import re

import pandas as pd
import pytest

from benchmarks.simulated import SimulatedRun
from orchestrator.analysis import rate
from orchestrator.analysis.report import write_report
from tests.analysis.test_terminal import shown

GAUNTLET = pd.DataFrame(
    [
        *[("mine", "<weak>", 1.0)] * 4,
        *[("<weak>", "mine", 0.0)] * 3,
        ("<weak>", "mine", 0.5),
        ("mine", "strong", 0.5),
        *[("mine", "strong", 0.0)] * 2,
        *[("strong", "mine", 1.0)] * 3,
        ("strong", "mine", 0.5),
        ("strong", "mine", 0.0),
    ],
    columns=["bot_a", "bot_b", "score_a"],
)


def test_the_terminal_gives_wins_draws_and_losses_in_place_of_the_cross_table():
    text = shown(GAUNTLET)
    assert re.search(r"1 +strong +1 +2 +5 +25% *\n3 +<weak> +7 +1 +0 +94%", text)
    assert "Results of mine against each opponent" in text
    assert "row's bot" not in text


@pytest.mark.slow
def test_the_report_does_too(tmp_path):
    page = write_report(SimulatedRun(tmp_path, GAUNTLET.assign(map="m", seed=1))).read_text()
    assert "<td>&lt;weak&gt;</td><td>7</td><td>1</td><td>0</td><td>94%</td>" in page
    figures = {figure.stem for figure in (tmp_path / "figures").iterdir()}
    assert "opponents" in figures
    assert "against the column's<" not in page


def test_so_does_a_notebook():
    assert "<td>strong</td><td>1</td><td>2</td><td>5</td>" in rate(GAUNTLET)._repr_html_()
    assert "Wins against it" in rate(GAUNTLET)._repr_html_()


def test_of_two_bots_each_row_has_its_own_bots_results_whoever_leads():
    assert re.search(r"1 +mine +7 +1 +0 +94% *\n2 +<weak> +0 +1 +7 +6%", shown(GAUNTLET[:8]))
    assert re.search(r"1 +strong +5 +2 +1 +75% *\n2 +mine +1 +2 +5 +25%", shown(GAUNTLET[8:]))


def test_other_runs_keep_the_cross_table():
    for pair in (("strong", "<weak>"), ("far", "apart")):
        more = pd.DataFrame([(*pair, 1.0)], columns=GAUNTLET.columns)
        assert rate(pd.concat([GAUNTLET, more])).challenger is None
    assert rate(GAUNTLET[:8]).challenger is None
