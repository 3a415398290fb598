"""Maps as users write them, and as `serve` saves them."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from orchestrator.cli import orchestrate
from orchestrator.errors import ArenaError
from orchestrator.tinyhold.maps import find_map


@pytest.mark.parametrize("mines", [[], [[8, 2]]])
def test_a_map_with_fewer_mines_than_castles_is_drawn(mines):
    small = {"spawns": [[2, 2], [13, 2]], "mines": mines, "tiles": ["." * 16] * 5}
    Path("small.json").write_text(json.dumps(small))
    assert CliRunner().invoke(orchestrate, ["maps", "small.json"]).output == "small-1.png\n"
    assert Path("small-1.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("empty.json", "is empty"), ("wide.json", "not UTF-8"), ("~no-such-user/a.json", "No such")],
)
def test_a_file_that_cannot_be_read_names_the_cause(name, cause):
    Path("empty.json").touch()
    Path("wide.json").write_text("{}", "utf-16")
    with pytest.raises(ArenaError, match=cause):
        find_map(name)
