"""Maps as users write them, and as `serve` saves them."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from orchestrator.cli import orchestrate


@pytest.mark.parametrize("mines", [[], [[8, 2]]])
def test_a_map_with_fewer_mines_than_castles_is_drawn(mines):
    small = {"spawns": [[2, 2], [13, 2]], "mines": mines, "tiles": ["." * 16] * 5}
    Path("small.json").write_text(json.dumps(small))
    assert CliRunner().invoke(orchestrate, ["maps", "small.json"]).output == "small-1.png\n"
    assert Path("small-1.png").read_bytes().startswith(b"\x89PNG")
