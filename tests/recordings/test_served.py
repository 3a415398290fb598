"""From a socket to the findings."""

from pathlib import Path

from examples.inquirer import Inquirer
from orchestrator.tinyhold.playback.recording import Recording
from orchestrator.tinyhold.recordings.fidelity.report import Fidelity
from orchestrator.tinyhold.recordings.recorder import Recorder
from orchestrator.tinyhold.wire.host import link
from orchestrator.tinyhold.wire.host.session import Session
from tests.wire.real_game import wait_for
from tests.wire.support import KEY, PythonBot, built_in, outsider, play, serving, setup_of


def test_the_served_example_shows_the_queue_limit_and_the_refund(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(link, "CONFIG_SECONDS", 60)
    send = Session._send

    def keep_secret(session, message):
        if hasattr(message, "arena_rules"):
            message.arena_rules = {}
        send(session, message)

    monkeypatch.setattr(Session, "_send", keep_secret)
    Path("rules.json").write_text('{"arena": {"queueLimit": 4, "refundPercent": 50}}')
    record = Recorder(tmp_path / "games", "inquirer", print).connection
    with serving(PythonBot(lambda seed: Inquirer()), [], record=record) as (port, reports):
        with outsider(url=f"ws://127.0.0.1:{port}", key=KEY) as remote:
            play(setup_of(max_ticks=600, rules="rules.json"), built_in("rush"), remote)
        wait_for(lambda: "The game has disconnected." in reports)
    [path] = Path("games").iterdir()
    assert Recording(path).sides == ("human", "inquirer")
    found = Fidelity(path)
    differing = {row.name: row.recorded for row in found.numbers if row.verdict == "differs"}
    assert differing == {"queueLimit": 4, "refundPercent": 50}
    assert "The arena hosted 1" in repr(found)
