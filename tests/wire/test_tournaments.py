"""Entries of bots.toml in tournaments."""

import json
import subprocess
import sys
import threading
import time
import zipfile
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

import orchestrator
from orchestrator.cli import orchestrate
from orchestrator.errors import ArenaError
from orchestrator.system import ports
from orchestrator.tinyhold.wire.host import session
from tests.wire.support import KEY, built_in, outsider, plain, play, served, setup_of

pytestmark = pytest.mark.slow

IDLE = built_in("idle")


def free_port():
    with ports.claim_port() as claim:
        return claim.getsockname()[1]


def enter(**bots):
    """A bot is a command, or a table of plain values."""
    with Path("bots.toml").open("a") as file:
        for name, table in bots.items():
            table = {"command": table} if isinstance(table, str) else table
            file.write(f"[{name}]\n")
            file.writelines(f"{key} = {json.dumps(value)}\n" for key, value in table.items())


def run(bots, **options):
    defaults = {"maps": "random-open-48", "seeds": 1, "max_ticks": 100, "workers": 0}
    return orchestrator.run(bots, **defaults | options)


def everything_in(folder):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    archives = [zipfile.ZipFile(path) for path in files if path.suffix == ".zip"]
    packed = [archive.read(name) for archive in archives for name in archive.namelist()]
    return b"".join([*packed, *map(Path.read_bytes, files)])


def test_a_command_bot_is_rated_and_repeats_on_ray(capsys):
    enter(mine=plain())
    here, there = run("mine,idle", teams=True), run("mine,idle", teams=True, workers=2)
    assert set(here.games.state_hash) == set(there.games.state_hash)
    assert list(there.games.repeatable) == [True, True]
    assert len(there.players) == 8
    assert "key [key]" in (there.path / "output" / "mine.log").read_text()
    assert "Expect about" in capsys.readouterr().err


def test_parameters_fill_placeholders():
    enter(mine={"command": plain(), "env.STRIDE": "{stride}"})
    with Path("bots.toml").open("a") as file:
        file.write("parameters.stride = { default = 100, low = 1, high = 200 }\n")
    games = run("idle,mine,mine:stride=100,mine:stride=7", format="gauntlet").games
    hashes = games[games.bot_a == "idle"].set_index("bot_b").state_hash
    assert hashes["mine"] == hashes["mine:stride=100"] != hashes["mine:stride=7"]


def test_a_throttled_bot_plays_in_real_time_many_games_at_once(capsys):
    enter(slow=plain(quirk="throttled"))
    result = run("slow,idle", max_ticks=150, seeds=3, workers=2)
    assert "slow plays in real time, because it plays differently" in capsys.readouterr().err
    assert not result.games.repeatable.any()
    assert result.table("commands").commands.map(len).min() > 10 * 5  # it acted all through
    assert (result.path / "output" / "slow.log").read_text().count("game g1") > 2


def test_a_bot_with_its_own_port_and_key_takes_turns():
    port = free_port()
    enter(fixed={"command": plain(port=port, key="own"), "port": port})
    result = run("fixed,idle", seeds=2, workers=2)
    assert list(result.games.outcome) == ["tick-limit"] * 4
    log = (result.path / "output" / "fixed.log").read_text()
    assert log.count("key [key]") == 4
    assert "botklic=[key]" in log
    with pytest.raises(ArenaError, match=f"two bots on port {port}"):
        run("fixed,fixed")


def test_one_worker_starts_a_bot_with_its_own_port_once_for_all_its_games():
    port = free_port()
    enter(fixed={"command": plain(port=port, key="own"), "port": port})
    log = (run("fixed,idle", seeds=2, workers=1).path / "output" / "fixed.log").read_text()
    assert (log.count("botklic=[key]"), log.count("key [key]")) == (1, 4)


def test_a_fixed_port_is_kept_between_games_until_another_bot_needs_it():
    port = free_port()
    entry = {"command": plain(port=port), "port": port}
    with outsider(**entry) as one, outsider(**entry) as other:
        games = [play(setup_of(max_ticks=8), bot, IDLE) for bot in (one, one, other, one)]
    assert [game.seats[0].output.split()[1] for game in games] == ["g1", "g2", "g1", "g3"]
    assert len({game.seats[0].output.split()[3] for game in games[:2]}) == 1  # its pid


def test_a_busy_holder_shares_its_port(monkeypatch):
    monkeypatch.setattr(ports, "SHARE_SECONDS", 0.1)
    port, events = free_port(), []
    holder = ports.Lease(port, lambda: events.append("vacated"))
    holder.take(lambda: None)

    def wait_for_it():
        with ports.reserved([port], lambda: None):
            events.append("taken")

    threading.Thread(target=wait_for_it, daemon=True).start()
    for _ in range(3000):
        if not events:
            time.sleep(0.01)
            holder.take(lambda: None)
    holder.release()
    assert events == ["vacated", "taken"]


def test_a_url_bot_has_one_connection_for_many_games():
    with served(IDLE) as (port, reports), outsider(url=f"ws://localhost:{port}", key=KEY) as bot:
        assert {play(setup_of(), bot, IDLE).outcome for _ in range(3)} == {"tick-limit"}
    assert reports.count("The game has connected.") == 1


def test_a_key_that_is_also_in_the_source_is_not_stored():
    Path("own.py").write_text(
        Path("plain.py").read_text().replace("secrets.token_hex(12)", repr(KEY))
    )
    command = plain(key="own").replace("plain.py", "own.py")
    enter(mine={"command": command, "key": KEY, "files": ["own.py"]})
    assert list(run("mine,idle", out="a").games.outcome) == ["tick-limit"] * 2
    assert list(run("mine@a,idle", out="b").games.outcome) == ["tick-limit"] * 2
    assert KEY.encode() not in everything_in("a") + everything_in("b")


def test_a_url_bot_is_pooled_only_under_a_version_and_its_key_is_not_stored():
    with served(built_in("rush")) as (port, _):
        entry = {"url": f"ws://127.0.0.1:{port}", "key": KEY}
        enter(known=entry | {"version": 3}, unknown=entry, locked=entry | {"key": "x" * 16})
        assert [len(run("known,idle", out="a").games) for _ in range(2)] == [2, 2]
        assert [len(run("unknown,idle", out="b").games) for _ in range(2)] == [2, 4]
        assert len(run("known@a,idle").games) == 2
        with pytest.raises(ArenaError, match="as a bot does on a wrong key"):
            run("locked,idle")
    assert KEY.encode() not in everything_in("a") + everything_in("b")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("no-such-program {port}", "no-such-program: .*not found"),
        ("echo half way; sleep 60 # {port}", "did not listen on port .*half way"),
        ({"url": "ws://127.0.0.1:{}"}, "is not listening"),
    ],
)
def test_a_bot_that_cannot_start_is_reported_before_any_game(table, cause):
    if isinstance(table, str):
        enter(broken={"command": table, "files": []})
    else:
        enter(broken={"url": table["url"].format(free_port())})
    with pytest.raises(ArenaError, match=f"(?s)The bot broken cannot start.*{cause}"):
        run("broken,idle", turn_timeout=0.05)
    assert not Path("results").exists()


def test_a_bot_that_keeps_dying_is_withdrawn_and_the_others_play_on():
    enter(frail=plain(quirk="exits"))
    games = run("frail,idle,rush", seeds=3).games
    assert games.outcome.value_counts().to_dict() == {"tick-limit": 6, "forfeit": 3}


@pytest.mark.parametrize("workers", ["0", "1"])
def test_no_bot_or_child_outlives_a_killed_driver(home, workers, monkeypatch):
    monkeypatch.setenv("PIDS", str(home / "pids"))
    enter(mine=plain(quirk="parent"))
    arguments = ["--bots", "mine,idle", "--maps", "random-open-48", "--max-ticks", "200"]
    arguments += ["--seeds", "10000", "--workers", workers, "--out", "run"]
    with subprocess.Popen([sys.executable, "-m", "orchestrator", *arguments]) as driver:
        while not Path("run/output/mine.log").exists() and driver.poll() is None:
            time.sleep(0.05)
        pids = list(map(int, Path("pids").read_text().split()))
        running = [psutil.Process(pid) for pid in pids[-2:]]
        driver.kill()
    assert psutil.wait_procs(running, 20)[1] == []
    assert not any(map(psutil.pid_exists, pids))


@pytest.fixture
def starter(node):
    Path("bots.toml").write_text('[other]\nurl = "ws://localhost:1"')
    result = CliRunner().invoke(orchestrate, ["new", "mine", "--language", "js"])
    assert result.exit_code == 0, result.output


def test_the_js_starter_beats_an_idle_bot(starter):
    result = run("mine,idle", max_ticks=20_000)
    assert list(result.games.score_a == (result.games.bot_a == "mine")) == [True, True]
    assert result.games.repeatable.all()
    assert result.players.rejected_commands.sum() == 0


def test_the_js_starter_sees_and_plays_the_same_without_the_extensions(starter, monkeypatch):
    games, source = [], Path("bots/mine/bot.mjs")
    seen = "JSON.stringify([game.own(), game.enemies()])"
    shows = f"return () => {{ if (game.tick % 1000 === 0) console.log({seen});"
    source.write_text(source.read_text().replace("return () => {", shows))
    for offered in (session.EXTENSIONS, ()):
        monkeypatch.setattr(session, "EXTENSIONS", offered)
        with outsider(command="node bots/mine/bot.mjs {port} {key}") as bot:
            games.append(play(setup_of(max_ticks=4000), bot, built_in("rush")))
    assert games[0].outcome != "forfeit"
    assert games[0].state_hash == games[1].state_hash
    assert '"cooldown"' in games[0].seats[0].output
    # The first line is the link, whose port differs.
    extended, unextended = (game.seats[0].output.splitlines()[1:] for game in games)
    assert extended == unextended
