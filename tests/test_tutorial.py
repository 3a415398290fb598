"""The tutorial's commands and edits, in the order of its page."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import orchestrator
from orchestrator.cli import orchestrate

PAGE = Path(__file__).parents[1] / "docs/tutorial.md"


def edit(files, diff):
    for hunk in diff.split("\n\n"):
        lines = [(line[0], line[1:] + "\n") for line in hunk.splitlines()]
        old, new = ("".join(text for mark, text in lines if mark != other) for other in "+-")
        [path] = (path for path in map(Path, files) for _ in range(path.read_text().count(old)))
        path.write_text(path.read_text().replace(old, new))


def page_for(language):
    """The C++ version of each edit is folded beneath it."""
    both = r"(```diff\n[^`]*```)\n\n<details>(.*?)</details>"
    page = re.sub(both, r"\1" if language == "python" else r"\2", PAGE.read_text(), flags=re.S)
    return page.replace("orchestrate new mine\n", f"orchestrate new mine --language {language}\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "files"),
    [("python", ["bots/mine.py"]), ("cpp", ["bots/mine/bot.cpp", "bots.toml"])],
)
def test_the_tutorial_leads_to_a_bot_that_beats_expert_and_the_first_level(
    language, files, tmp_path, monkeypatch
):
    if language == "cpp" and not shutil.which("c++"):
        pytest.skip("needs a C++ compiler")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    printed = {}
    for kind, block in re.findall(r"```(sh|diff)\n(.*?)```", page_for(language), re.S):
        if kind == "diff":
            edit(files, block)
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
