"""`orchestrate new --language ts`. Its build installs the compiler with npm."""

import shutil
import zipfile
from pathlib import Path

import pytest

import orchestrator
from orchestrator.errors import ArenaError
from tests.wire.test_tournaments import run

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed"),
]


def test_it_is_checked_strictly_plays_as_the_js_starter_and_stores_no_compiler():
    orchestrator.new("typed", language="ts")
    orchestrator.new("plain", language="js")
    # As after `npm run build`, which an editor needs too.
    Path("bots/typed/compiler/node_modules/typescript").mkdir(parents=True)
    Path("bots/typed/compiler/node_modules/typescript/package.json").write_text("{}")
    played = run("rush,typed,plain", format="gauntlet", max_ticks=6000)
    games = played.games
    assert "forfeit" not in set(games.outcome)
    hashes = games[games.bot_a == "rush"].set_index("bot_b").state_hash
    assert hashes["typed"] == hashes["plain"]
    archive = played.path / "bots" / f"{played.manifest.bots['typed'].code}.zip"
    names = zipfile.ZipFile(archive).namelist()
    assert {"bot.ts", "bot.js", "protocol.d.ts"} <= {Path(name).name for name in names}
    assert not [name for name in names if "node_modules" in name]

    source = Path("bots/typed/src/bot.ts")
    wrong = source.read_text().replace("building: id, what }", 'building: id, what: "farm" }')
    source.write_text(wrong + "export const untyped = (anything) => anything;\n")
    with pytest.raises(ArenaError, match=r"""(?s)'"farm"' is not assignable.*implicitly has an"""):
        run("typed,idle")
