"""What the pages say, against what the tables and the other commands say."""

import json
import re
import zipfile
from importlib import import_module

import pytest

import orchestrator
from orchestrator.report import wording
from orchestrator.store.manifest import MANIFEST, archive_path
from orchestrator.web import source
from tests.web.support import HOSTILE, PAGES, SECRET, SOURCE, files_of


def test_every_kind_of_page_is_linked_and_none_writes(run, site):
    before = files_of(run.path)
    assert set(site.tour()) == PAGES
    assert files_of(run.path) == before


def test_the_standings_are_the_reports(run, site):
    assert site.get("/").rows() == wording.ranking(run.ratings()).sections[0]


def test_a_tournaments_home_page_reads_its_games_once(run, serve, monkeypatch):
    monkeypatch.delattr("orchestrator.analysis.summaries.summarise_games")
    assert "Ratings from 60 games" in serve(run.path).whole("/").text


def test_a_withdrawn_bot_is_rated_on_no_page(copy, serve):
    manifest = json.loads((copy / MANIFEST).read_text())
    manifest["plans"][-1]["withdrawn"] = ["mine"]
    (copy / MANIFEST).write_text(json.dumps(manifest))
    for page in map(serve(copy).get, ("/", "/ratings")):
        assert {row[1] for row in page.rows()} == {"other", "archers"}
        assert "mine was withdrawn" in page.text


def test_a_versions_match_ups_and_maps_add_up(run, site):
    page = site.get("/version", bot="mine")
    record = run.ratings().record_of("mine")
    assert {row[1]: list(map(int, row[3:])) for row in page.rows()} == record.T.to_dict("list")
    assert {row[1]: row[2] for row in page.rows(1)} == {
        name: wording.percent(on_map.table.set_index("bot")["score"]["mine"])
        for name, on_map in run.ratings().by_map.items()
    }


def test_failures_have_their_tracebacks_as_text(run, site):
    failed = site.get("/panel/failures", bot="mine")
    times = (run.players["error"].notna() & (run.players["bot"] == "mine")).sum()
    assert f"{times} times, as in: KeyError: '{HOSTILE}'" in failed.text
    assert SECRET in failed.text
    assert "<img" not in failed.html
    assert site.get("/panel/failures", bot="other").text == "It has not forfeited a game."


def test_failures_are_grouped_by_their_line_and_none_is_left_out(auction, tmp_path, serve):
    class Forgetful(import_module("auction.bots").Even):
        def bid(self, view):
            if sum(view.lots) % 2:
                raise KeyError(sum(view.lots))
            raise KeyError(f"lots {view.lots}")

    options = {"game": auction.name, "seeds": 34, "workers": 0, "out": tmp_path}
    orchestrator.run([Forgetful, "even"], **options)
    text = (site := serve(tmp_path)).get("/panel/failures", bot="Forgetful").text
    first, second = map(int, re.findall(r"(\d+) times, as in", text))
    assert first + second == 68
    assert "is even, against which it scores 0%" in site.get("/version", bot="Forgetful").text


def test_two_versions_side_by_side(run, site):
    page = site.whole("/versus", bot="other", against="mine")
    record, scores = run.ratings().record_of("other").loc["mine"], run.ratings().cross_table
    assert "{} won, {} drawn, {} lost".format(*record) in page.text
    [row] = page.rows()
    assert row[1:4:2] == ["archers", "20"]
    assert row[2:5:2] == [wording.percent(scores["archers"][bot]) for bot in ("other", "mine")]
    assert "bots/other.py changed" in page.text
    assert "lost-earlier" in page.text
    # They play alike until `mine` crashes, at tick 2000 of every third seed.
    links = re.findall(r'id=(\w+)#tick=(\d+)">(\w+) (wins|loses)<', page.html)
    assert links
    for game_id, tick, bot, result in links:
        game = run.row(game_id)
        assert (bot, result) in {("other", "wins"), ("mine", "loses")}
        assert (game.seed % 3, 2000 <= int(tick) <= 2004) == (0, True)
        assert game.score_a == ((game.bot_a == bot) == (result == "wins"))


def test_the_source_has_colours(site):
    assert '<i class="keyword">class</i>' in site.get("/panel/diff", bot="mine").html


def test_a_file_that_is_only_hashed_is_named_in_a_diff(run, copy, serve):
    manifest = json.loads((copy / MANIFEST).read_text())
    for bot in ("mine", "other"):
        hidden = {".env": {"place": "/project/.env", "sha256": f"hash-of-{bot}"}}
        manifest["versions"][run.manifest.bots[bot].code]["hidden"] = hidden
    (copy / MANIFEST).write_text(json.dumps(manifest))
    text = serve(copy).get("/panel/diff", bot="other", against="mine").text
    assert ".env changed It may hold secrets" in text
    assert "hash-of" not in text


def test_a_first_look_comes_before_the_explanation(run, site):
    [address] = site.get("/why", bot="mine").addresses("data-preview")
    first = site.get(address).text
    assert "This is a first look at its newest games" in first
    assert re.search(
        r"In a sample of 24 of the \d+ games that mine did not win.* forfeits: it crashed", first
    )


def test_explanations_are_those_of_explain(run, site):
    told, why = site.get("/panel/explanation", bot="mine"), run.explain(bot="mine")
    assert all(sentence in told.text for sentence in why.sentences)
    links = re.findall(r'id=(\w+)#tick=(\d+)">Watch it', told.html)
    assert len(why.points) > 1
    assert links == [(point.game_id, str(point.tick)) for point in why.points]
    game_id = run.games["game_id"].iloc[-1]
    page, found = site.whole("/game", id=game_id[:10]), run.explain(game_id)
    assert all(sentence in page.text for sentence in found.sentences)
    assert f'href="./replay?id={game_id}#tick={found.battles[-1].tick}"' in page.html


def test_any_game_opens_as_a_replay(run, site):
    for game_id in run.games["game_id"][::29]:
        assert site.get("/replay", id=game_id).html == run.replay(game_id).html(
            f"./game?id={game_id}"
        )


def test_the_source_is_shown_whole_or_as_a_diff(site):
    whole = site.get("/panel/diff", bot="mine")
    assert "<script>" not in whole.html
    assert [row[1] for row in whole.rows()] == [" ".join(s.split()) for s in SOURCE.splitlines()]
    diff = site.get("/panel/diff", bot="other", against="mine")
    assert "bots/other.py changed +1 \N{MINUS SIGN}1" in diff.text
    assert [row for row in diff.rows() if "" in row[:2]] == [
        ["9", "", "if view.tick == 2000 and view.seed % 3 == 0:"],
        ["", "9", "if view.tick == 2000 and view.seed < 0:"],
    ]


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (SOURCE.replace("\n", "\r\n").encode("utf-8-sig"), "Only its line ends or encoding differ"),
        (SOURCE.encode("utf-16"), "Only its line ends or encoding differ"),
        (SOURCE.encode() + b"# \xe9\n", r"# \xe9"),
        (b"\x80\x04\0", "It is not text."),
        (b"x" * (source.MAX_FILE_BYTES + 1), "It is larger than 256 kB."),
        (b"\n" * (source.MAX_LINES + 1), "It has more than 5,000 lines."),
    ],
    ids=["windows", "utf-16", "latin-1", "binary", "large", "long"],
)
def test_files_as_people_save_them(run, copy, serve, content, shown):
    with zipfile.ZipFile(archive_path(copy, run.manifest.bots["other"].code), "w") as archive:
        archive.writestr("bots/other.py", content)
    assert shown in serve(copy).get("/panel/diff", bot="other", against="mine").text


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/version?bot=mien", 404, "Did you mean 'mine'?"),
        ("/version", 400, "Choose one among the ratings"),
        ("/source?bot=mine&against=x", 404, "no bot 'x'"),
        ("/replay?id=zz", 404, "no game whose id starts with 'zz'"),
        ("/game", 404, "names no game"),
        ("/?variant=B", 404, "no variant 'B'"),
        ("/games?oponent=mine", 400, "Did you mean 'opponent'?"),
        ("/games?utm_source=x&fbclid=1", 200, "60 games"),
        ("/versus?bot=mine&against=mine", 400, "Choose another version"),
        ("/games?page=0", 400, "page cannot be '0'"),
        ("/games?shortest=nan", 400, "shortest cannot be 'nan'"),
        ("/games?result=won", 400, "result cannot be 'won'"),
        ("/games?map=moon", 200, "no map 'moon'"),
        ("/games?result=win", 200, "Choose a bot"),
        ("/games?bot=mine&log=luck&value=1,5", 200, "'1,5' is not a number"),
        ("/games?page=99", 200, "The list ends before this page."),
        ("/panel/record?bot=%3Cimg%3E", 404, "no bot '<img>'"),
        ("/nowhere", 404, "Go to the overview"),
    ],
)
def test_a_bad_address_is_told_why(site, address, status, cause):
    answer = site.get(address)
    assert (answer.status, cause in answer.text) == (status, True), answer.text
    assert "<img>" not in answer.html
