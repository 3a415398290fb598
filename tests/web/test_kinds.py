"""Every kind of run is served, and exported."""

import re
import shutil
from pathlib import Path

import pytest

import orchestrator
from orchestrator.comparison import compare
from orchestrator.report import wording
from orchestrator.studies.balancing import measures
from orchestrator.studies.drills.result import Drilling
from orchestrator.web.export import export
from tests.tournament.support import wait_until
from tests.web.support import PAGES, files_of, text_of

pytestmark = pytest.mark.slow
FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def options(auction, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return {"game": auction.name, "workers": 0, "out": "run"}


def exported(run):
    names = list(export(Path(run), Path("site"), with_source=False, replays=0))
    pages = [text_of(Path("site", name).read_text()) for name in names]
    assert not any("could not be" in page for page in pages)
    return pages


def says_all_of(findings, text):
    return all(line in text for section in findings.sections() for line in section.sentences)


@pytest.mark.parametrize("name", sorted(path.name for path in FIXTURES.glob("format-1*")))
def test_format_1(name, serve, tmp_path):
    before = files_of(path := shutil.copytree(FIXTURES / name, tmp_path / name))
    pages = serve(path).tour()
    assert f"{len(orchestrator.load(path).games):,} games" in pages["/games"].text
    assert set(pages) == PAGES
    assert files_of(path) == before


def test_a_gauntlet_of_tuxanci(serve, tmp_path):
    options = {"game": "tuxanci", "format": "gauntlet", "max_ticks": 600, "workers": 0}
    run = orchestrator.run("hunter,sniper,idle", seeds=2, out=tmp_path, **options)
    pages = (site := serve(run.path)).tour()
    assert set(pages) == PAGES
    assert site.get("/panel/scores").rows() == wording.record(run.ratings(), "hunter").sections[0]


def test_variants_of_the_rules_are_never_pooled(options, serve, monkeypatch):
    monkeypatch.setattr(measures, "RESAMPLES", 20)
    found = orchestrator.balance("purse=1000,300", bots="random,fair,even", seeds=4, **options)
    site = serve("run")
    assert says_all_of(found, site.tour()["/"].text)
    for letter in "AB":
        expected = wording.ranking(found.run.ratings(letter)).sections[0]
        assert site.get("/ratings", variant=letter).rows() == expected
        assert site.get("/panel/selection", variant=letter).rows() == expected
        assert len(site.get("/games", variant=letter).rows()) == 24
    assert "/version?bot=fair&variant=B" in site.get("/ratings", variant="B").addresses("href")
    assert len(exported("run")) == 1 + 2 * (
        1 + 2 * 3
    )  # each variant has ratings, and pages of 3 bots


def test_a_tuning_rates_only_its_final_test(options, serve):
    found = orchestrator.tune("fair", "random", games=200, test_games=40, **options)
    site = serve("run")
    assert says_all_of(found, site.tour()["/"].text)
    assert site.get("/ratings").rows() == wording.ranking(found.run.ratings()).sections[0]
    assert "of the study's search are left out" in site.get("/panel/selection").text
    assert "Match-ups" in site.whole("/version", bot=found.trials["bot"].iloc[1]).text
    assert len(exported("run")) == 2 + 2 * len(found.run.ratings().bots)


def test_a_probe(options, serve):
    found = orchestrator.probe("even", against="fair", minutes=0.03, **options)
    assert says_all_of(found, serve("run").tour()["/"].text)


def test_a_run_that_grows_and_is_replaced(options, serve):
    orchestrator.run("fair,even", seeds=2, **options)
    site = serve("run")
    orchestrator.run("fair,even,random", seeds=2, **options)
    wait_until(lambda: len(site.get("/games").rows()) == 12)
    shutil.rmtree("run")
    orchestrator.run("random,even", seeds=7, **options)
    wait_until(lambda: {row[1] for row in site.get("/").rows()} == {"random", "even"})
    assert len(site.get("/games").rows()) == 14


def test_a_comparison_starts_with_its_verdict_and_follows_its_evidence(options, serve):
    early = compare("fair", "fair:zeal=0.9", max_pairs=3, **options)
    site = serve("run")
    text = site.whole("/").text
    assert early.sentence() in text
    assert site.get("/").addresses("data-source")[0] == "/panel/findings"
    late = compare("fair", "fair:zeal=0.9", max_pairs=30, **options)
    assert late.sentence() != early.sentence()
    wait_until(lambda: late.sentence() in site.get("/panel/findings").text)
    assert late.sentence() in exported("run")[0]


@pytest.mark.parametrize(("drill", "command"), [("fight", "run"), ("defence", "compare")])
def test_a_drill_has_scores_and_neither_elo_nor_wins(drill, command, serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"drill": drill, "workers": 0, "out": "run"}
    if command == "run":
        orchestrator.run("rush,expert", seeds=3, **options)
    else:
        compare("rush", "expert", max_pairs=3, **options)
    pages = (site := serve("run")).tour()
    version, games = site.whole("/version", bot="rush"), site.whole("/games", bot="rush")
    texts = [page.text for page in (pages["/"], pages["/game"], pages["/games"], version, games)]
    for text in [*texts, *exported("run")]:
        assert not re.search(r"\b(Elo|[Ww]on|[Ww]ins|[Ll]ost)\b", text), text
    score = Drilling(orchestrator.load("run")).table["score"]["rush"]
    assert f"Score, from 0 to 100 {score:.1f}" in version.text
    shown = [float(row[1]) for row in games.rows()]
    assert sum(shown) / len(shown) == pytest.approx(score, abs=0.05)


def test_odd_names_stay_text_in_pages_addresses_and_file_names(options, serve):
    names = ["<i>&x=1#'\"%2e ü", "Even", ".."]
    for name in names:
        Path("own").mkdir(exist_ok=True)
        Path("own", f"{name}.py").write_text(
            "from auction.bots import Even\nclass Mine(Even): pass"
        )
    run = orchestrator.run(
        ["even", *(Path("own", f"{name}.py") for name in names)], seeds=1, **options
    )
    site = serve("run")
    links = dict.fromkeys(a for a in site.get("/").addresses("href") if a.startswith("/version"))
    pages = [site.whole(address) for address in links]
    assert [text_of(re.search("<h1>.*</h1>", p.html)[0]) for p in pages] == run.ratings().bots
    assert names[0] in run.ratings().bots
    assert not any("<i>" in page.html for page in [*pages, *site.tour().values()])
    assert len(exported("run")) == len({p.name.lower() for p in Path("site").glob("*.html")}) == 10
