import runpy
from pathlib import Path

import pytest

from orchestrator.bot import Parameter
from orchestrator.errors import ArenaError
from orchestrator.game import Setup
from orchestrator.studies.options import Options
from orchestrator.studies.tuning.writing import Destination
from orchestrator.tinyhold.game import GAME
from orchestrator.tournament.options import make_conditions
from tinyhold_bots.rush import Rush

PARAMETERS = {"wave": Parameter(7, 1, 30, ""), "odds": Parameter(1.5, -2, 3, "")}
PYTHON = """\
# wave = param(7, 1, 30) was the first guess
from typing import NamedTuple
import orchestrator.tinyhold as th

class Base(th.Bot):
    wave = th.param(3, 1, 30)
    "žluť"; odds: float = th.param(low=-2, default={odds}, high=3)  # 1.5

class Mine(Base):
    wave = th.param(
        {wave},  # seven
        1, 30, "7 by default",
    )
    def on_turn(self, view): pass

class Plan(NamedTuple):
    wave: int = 7"""
TOML = """\
# default = 7
[other]
command = "x {{port}} {{wave}} default=7"
parameters.wave = {{ default = 7, low = 1, high = 30 }}

[mine]   # žluť
command = "x {{port}} {{wave}} {{odds}}"
Parameters.wave = {{low=1,default\N{NBSP}= {wave},   high = 30}}  # seven

[third]
url = "ws://localhost:7777"
[mine.Parameters.odds]
"default" = "{odds}"
low = -2
high = 3
"""


def destination_of(bot, parameters):
    sample = Setup(GAME.find_map("random-open-32"), 1, make_conditions(GAME, max_ticks=10))
    return Destination(Options(workers=0), sample, bot, parameters)


@pytest.mark.parametrize(("file", "template"), [("bots/mine.py", PYTHON), ("bots.toml", TOML)])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_only_the_values_change(file, template, encoding, newline):
    def content(**values):
        return template.format(**values).replace("\n", newline).encode(encoding)

    Path("bots").mkdir()
    (real := Path("real").absolute()).write_bytes(content(wave=7, odds=1.5))
    real.chmod(0o750)
    Path(file).symlink_to(real)
    destination = destination_of("mine", PARAMETERS)
    real.write_bytes(real.read_bytes() + b" # edited meanwhile")
    destination.write({"wave": 12, "odds": -0.25})
    assert real.read_bytes() == content(wave=12, odds=-0.25) + b" # edited meanwhile"
    assert (Path(file).is_symlink(), real.stat().st_mode & 0o777) == (True, 0o750)


@pytest.mark.parametrize("end", ["", "\n", "\n\nLAST = 1\n"])
def test_an_inherited_parameter_gets_a_line(end):
    before = f'from tinyhold_bots.rush import Rush\n\nclass Mine(Rush):\n\t"""Mine."""{end}'
    Path("mine.py").write_text(before)
    destination_of("mine.py", Rush.parameters()).write({"wave": 12, "workers": 5})
    expected = Rush.parameters()
    for name, value in (("wave", 12), ("workers", 5)):
        expected[name] = expected[name]._replace(default=value)
    assert runpy.run_path("mine.py")["Mine"].parameters() == expected
    assert set(before.splitlines()) <= set(Path("mine.py").read_text().splitlines())


@pytest.mark.parametrize(
    ("bot", "text", "message"),
    [
        ("rush", "", "Tune a copy"),
        ("mine.py", "from elsewhere import Mine", "which class is the bot"),
        ("mine.py", "from a import B\nclass Mine(B): pass", "lines of its own"),
    ],
)
def test_what_cannot_be_written_is_refused_at_the_start(bot, text, message):
    Path("mine.py").write_text(text)
    with pytest.raises(ArenaError, match=message):
        destination_of(bot, PARAMETERS).rehearse(PARAMETERS)
