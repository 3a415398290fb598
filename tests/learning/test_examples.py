import re
import runpy
from pathlib import Path

import pytest

from tests.test_notebooks import execute, read

ROOT = Path(__file__).resolve().parents[2]
pytestmark = pytest.mark.slow


def test_the_fight_is_learned_through_units():
    example = runpy.run_path(ROOT / "examples/learn_fight.py")
    assert example["rate"](example["learn"](8), 64).mean() > 0.6  # attack-move scores 0.5


def test_the_manuals_code_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/learning.md").read_text(), re.S)
    assert len(blocks) >= 4
    names = {"__file__": str(tmp_path / "bot.py")}
    for block in blocks:
        exec(block, names)


def test_the_notebook_learns_to_beat_expert(tmp_path):
    shown = execute(read("5-learn-a-bot"), tmp_path)
    before, after = map(int, re.findall(r"won (\d+)%", "".join(shown["text/plain"])))
    assert before < 60 < 85 < after
    assert len(shown["image/png"]) == 2
