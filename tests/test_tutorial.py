"""The tutorial's commands and edits, in the order of its page."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import orchestrator
from orchestrator.cli import orchestrate

PAGE = Path(__file__).parents[1] / "docs/tutorial.md"


def edit(path, diff):
    lines = [(line[0], line[1:]) for line in diff.splitlines(keepends=True)]
    old, new = ("".join(text for mark, text in lines if mark != other) for other in "+-")
    assert path.read_text().count(old) == 1, old
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.slow
def test_the_tutorial_leads_to_a_bot_that_beats_expert_and_the_first_level(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = {}
    for language, block in re.findall(r"```(sh|diff)\n(.*?)```", PAGE.read_text(), re.S):
        if language == "diff":
            edit(Path("bots/mine.py"), block)
            continue
        for command in block.splitlines():
            result = CliRunner().invoke(orchestrate, shlex.split(command)[1:])
            assert result.exit_code == 0, result.output
            printed[command] = result.output
    verdicts = [text for command, text in printed.items() if " compare " in command]
    assert ["is better" in text for text in verdicts] == [True] * 3
    assert re.search(r"mine-3 is between levels \d", printed["orchestrate league run --games 300"])
    games = orchestrator.load("results/final").games
    scores = games["score_a"].where(games["bot_a"] == "mine", 1 - games["score_a"])
    opponents = (
        games["bot_b"].astype(str).where(games["bot_a"] == "mine", games["bot_a"].astype(str))
    )
    assert (scores.groupby(opponents).mean() > 0.6).to_dict() == {
        "expert": True,
        "master:level=1": True,
    }
