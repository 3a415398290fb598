import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import orchestrator
from orchestrator.cli import orchestrate
from orchestrator.errors import ArenaError
from orchestrator.store.league import changing_league
from orchestrator.web.export import export as export_site
from tests.web.support import HOSTILE, SECRET, files_of, text_of


@pytest.fixture
def export(run, tmp_path):
    def write(*options, status=0):
        words = ["web", str(run.path), "--export", str(tmp_path), *options]
        result = CliRunner().invoke(orchestrate, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return {page.name: page.read_text() for page in tmp_path.glob("*.html")}

    return write


@pytest.mark.slow
def test_source_is_exported_only_when_asked_for(run, export, tmp_path):
    before = files_of(run.path)
    (tmp_path / "CNAME").write_text("the club's")
    pages = export("--with-source")
    kinds = {name.split("-")[0] for name, page in pages.items() if SECRET in page}
    assert kinds == {"source", "failures", "replay"}

    replays = sum(name.startswith("replay") for name in pages) - 1
    pages = export("--replays", str(replays))
    assert sorted(name.split("-")[0] for name in pages) == (
        ["failures"] * 3
        + ["index.html", "ratings.html"]
        + ["replay"] * replays
        + ["version"] * 3
        + ["why"] * 3
    )
    for page in pages.values():
        assert SECRET not in page
        assert str(run.path.parent) not in page
        links = re.findall(r'(?:href|src)="(?!data:)([^"#]+)', page)
        assert set(links) <= pages.keys()
    failing = [name for name, page in pages.items() if "KeyError" in text_of(page)]
    assert {name.split("-")[0] for name in failing} == {"failures", "replay"}
    assert (tmp_path / "CNAME").read_text() == "the club's"
    assert files_of(run.path) == before


def test_other_pages_are_never_overwritten(export, tmp_path):
    (tmp_path / "index.html").write_text("the club's own")
    assert export(status=1) == {"index.html": "the club's own"}


def test_an_exported_page_that_the_user_has_rewritten_is_kept(export, tmp_path):
    pages = export("--replays", "0")
    (tmp_path / "index.html").write_text("the club's own")
    assert export(status=1) == pages | {"index.html": "the club's own"}


@pytest.mark.slow
def test_a_league_is_exported_with_notes_but_not_with_tracebacks(auction, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    league = orchestrator.League("league", game=auction.name, bots="fair,even", min_games=10)
    name = league.add("fair:zeal=0.5", "mine", note=HOSTILE)
    league.run(workers=0, games=40)
    with changing_league(league.path) as record:
        record.member(name).problem = f"It failed.\nTraceback:\n    raise {SECRET}"
    for with_source in (True, False):
        names = list(export_site(league.path, Path("site"), with_source, replays=0))
        pages = [Path("site", name).read_text() for name in names]
        assert sum(SECRET in page for page in pages) == with_source
        tabs = [name for name in names if re.match("(version|failures)-mine-1", name)]
        own = [Path("site", name).read_text() for name in tabs]
        assert all("set aside" in text_of(page) for page in [pages[0], *own])
        assert len(own) == 2
        assert not any("`orchestrate" in page for page in pages)
        assert HOSTILE in text_of(pages[0])
        assert not any(HOSTILE in page for page in pages)


@pytest.mark.parametrize("folder", [".", ".."])
def test_pages_are_never_put_beside_the_runs_source(copy, folder):
    with pytest.raises(ArenaError, match="holds the run"):
        list(export_site(copy, copy / folder, with_source=False, replays=0))
    assert not (copy / folder / "index.html").exists()
