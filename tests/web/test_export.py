import re

import pytest
from click.testing import CliRunner

from orchestrator.cli import orchestrate
from tests.web.support import SECRET, files_of, text_of


@pytest.fixture
def export(run, tmp_path):
    def write(*options, status=0):
        words = ["web", str(run.path), "--export", str(tmp_path), *options]
        result = CliRunner().invoke(orchestrate, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return {page.name: page.read_text() for page in tmp_path.glob("*.html")}

    return write


def test_source_is_exported_only_when_asked_for(run, export, tmp_path):
    before = files_of(run.path)
    (tmp_path / "CNAME").write_text("the club's")
    pages = export("--with-source", "--replays", "12")
    kinds = {name.split("-")[0] for name, page in pages.items() if SECRET in page}
    assert kinds == {"source", "version", "replay"}

    pages = export("--replays", "12")
    assert sorted(name.split("-")[0] for name in pages) == (
        ["index.html"] + ["replay"] * 12 + ["version"] * 3
    )
    for page in pages.values():
        assert SECRET not in page
        assert str(run.path.parent) not in page
        links = re.findall(r'(?:href|src)="(?!data:)([^"#]+)', page)
        assert set(links) <= pages.keys()
    failing = [name for name, page in pages.items() if "KeyError" in text_of(page)]
    assert {name.split("-")[0] for name in failing} == {"version", "replay"}
    assert (tmp_path / "CNAME").read_text() == "the club's"
    assert files_of(run.path) == before


def test_other_pages_are_never_overwritten(export, tmp_path):
    (tmp_path / "index.html").write_text("the club's own")
    assert export(status=1) == {"index.html": "the club's own"}
