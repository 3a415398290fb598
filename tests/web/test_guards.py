"""The server only reads, only its own run, and only for this machine."""

import json
import shutil
import signal
import socket
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from click.testing import CliRunner

import orchestrator
from orchestrator.cli import orchestrate
from orchestrator.store.manifest import MANIFEST, archive_path
from tests.tournament.support import Driver, wait_until
from tests.web.support import SECRET, Client


@pytest.mark.parametrize("path", ["/", "/state", "/panel/diff?bot=mine", "/static/live.js", "/no"])
def test_a_foreign_host_is_refused(site, path):
    port = urlsplit(site.address).port
    for host in ("example.test", f"example.test:{port}", "localhost.example.test", ""):
        answer = site.get(path, headers={"Host": host})
        assert (answer.status, answer.html) == (400, "Invalid host header")
    assert site.get(path, headers={"Host": f"localhost:{port}"}).status in (200, 404)


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
def test_nothing_but_reading_is_offered(site, method):
    assert site.get("/games", method).status == 405


@pytest.mark.parametrize(
    "path", ["/manifest.json", "/static/../server.py", "/static/%2e%2e/server.py", "/static/%00"]
)
def test_no_file_is_served_by_its_path(site, path):
    assert site.get(path).status == 404


def test_an_archive_that_links_out_of_the_run_is_not_read(run, copy, serve):
    (archive := archive_path(copy, code := run.manifest.bots["mine"].code)).unlink()
    archive.symlink_to(archive_path(run.path, code))
    answer = serve(copy).get("/panel/diff", bot="mine")
    assert "leads out of the run" in answer.text
    assert SECRET not in answer.html


def test_a_map_that_names_a_file_is_not_read(run, copy, serve, tmp_path):
    (outside := tmp_path / "outside.json").write_text(json.dumps({SECRET: 1}))
    manifest = json.loads((copy / MANIFEST).read_text())
    for source in manifest["maps"].values():
        source["name"] = str(outside)
    (copy / MANIFEST).write_text(json.dumps(manifest))
    answer = serve(copy).get("/replay", id=run.games["game_id"][0])
    assert "does not hold that map" in answer.text


@pytest.mark.slow
def test_no_bots_code_is_run(tmp_path, monkeypatch, serve):
    monkeypatch.chdir(tmp_path)
    listener = socket.create_server(("127.0.0.1", 0), backlog=100)
    Path("mine.py").write_text(
        "import socket\nfrom tinyhold_bots.rush import Rush\n"
        f"socket.create_connection({listener.getsockname()}).close()\nclass Mine(Rush): pass\n"
    )
    with listener:
        orchestrator.run("mine.py,archers", "random-open-32", 1, workers=0, out="run")
        listener.setblocking(False)
        assert imports(listener)
        site = serve("run")
        assert "class Mine" in site.whole("/source", bot="mine").text
        site.whole("/version", bot="mine")
        site.whole("/why", bot="mine")
        site.tour()
        assert not imports(listener)


def imports(listener):
    try:
        listener.accept()[0].close()
    except BlockingIOError:
        return 0
    return 1 + imports(listener)


def test_a_run_that_cannot_be_read_is_reported_until_it_is_back(copy, serve):
    site = serve(copy)
    shutil.move(copy, aside := copy.with_name("aside"))
    assert "is not a run" in wait_until(lambda: json.loads(site.get("/state").html)["problem"])
    assert site.get("/").status == 200
    shutil.move(aside, copy)
    wait_until(lambda: not json.loads(site.get("/state").html)["problem"])


@pytest.mark.slow
def test_the_command_listens_on_loopback_until_it_is_interrupted(run):
    with Driver("web", str(run.path), "--port", "0") as server:
        address = server.stdout.readline().split()[3]
        listening = {found.laddr for found in psutil.Process(server.pid).net_connections()}
        assert listening == {("127.0.0.1", urlsplit(address).port)}
        assert "60 games of tinyhold among 3 bots" in Client(address).get("/").text
        server.send_signal(signal.SIGINT)
        assert (server.communicate()[0], server.returncode) == ("", 130)


def test_the_command_says_what_to_do(run, site, tmp_path, monkeypatch):
    def refusal(*words):
        result = CliRunner().invoke(orchestrate, ["web", *map(str, words)], catch_exceptions=False)
        assert result.exit_code in (1, 2)
        return result.output

    monkeypatch.chdir(tmp_path)
    assert "Start a league with `orchestrate league add BOT`" in refusal()
    shutil.copytree(run.path, "results/first")
    assert "`orchestrate web results/first`" in refusal()
    assert "is not a run" in refusal("results", "--port", 0)
    assert "Choose another with --port" in refusal(run.path, "--port", urlsplit(site.address).port)
    assert "are for --export" in refusal(run.path, "--with-source")
