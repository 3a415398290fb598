"""Generated projects: what each version bids is what plain `python` made of it at the time.

The bot also damages the files around it, and the project holds a secret.
tests/wire/test_projects.py does the same for `command` bots.
"""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from orchestrator.errors import ArenaError
from tests.tournament.damage import SECRET, plant_victims
from tests.tournament.support import errors, git, holds, spent, state_of, write

pytestmark = pytest.mark.slow

# The bot's file, and what the user calls the bot.
LAYOUTS = [("bots/mine.py", "mine"), ("mine.py", "./mine.py"), ("../a/b/mine.py", "../a/b/mine.py")]
LAYOUTS += [("mine/bot.py", "./mine/")]
# A helper's file, from the bot's folder, and how the bot comes by its `read`.
IMPORTS = [
    ("helper.py", "from helper import read"),
    ("kit/helper.py", "import kit.helper; read = kit.helper.read"),
    ("kit/helper.py", "read = importlib.import_module('.'.join(['kit', 'helper'])).read"),
    ("helper.py", "def read():\n    import helper\n    return helper.read()"),
    ("../lib/helper.py", "sys.path.append(str(HERE / '..' / 'lib'))\nfrom helper import read"),
    ("FAR/helper.py", "sys.path.insert(0, 'FAR')\nfrom helper import read"),
    ("FAR/on_path/helper.py", "from helper import read"),
    ("plug.in", "read = runpy.run_path(str(HERE / ('plug' + chr(46) + 'in')))['read']"),
]
# How the helper makes a path of a name, and the folder that this comes to.
PATHS = [
    ("Path(__file__).parent / name", "helper"),
    ("os.path.join(os.path.dirname(os.path.abspath(__file__)), name)", "helper"),
    ("Path(name)", "cwd"),
]
NAMES = ["w.json", "data/w", "../shared/w.bin", "linked/w.txt"]
READS = [
    "open(path).read()",
    "Path(path).read_text() if os.path.exists(path) else 0",
    "os.read(os.open(path, os.O_RDONLY), 9)",
    "open(glob.glob(f'{path}*')[0]).read()",
    "mmap.mmap((file := open(path)).fileno(), 0, access=mmap.ACCESS_READ).read()",
]
HELPER = """
import glob, mmap, os
from pathlib import Path
def read():
    name = bytes.fromhex("{name}").decode()
    path = {path}
    return {helper} + int({read})
"""
BOT = """
import importlib, os, runpy, shutil, sys
from pathlib import Path
from auction import Bot
HERE = Path(__file__).parent
{imports}
def never_called():
    return open("credentials.json")
class Mine(Bot):
{declared}    def bid(self, view):
        if view and len(view.lots) == 9:
            {damage}
        return {bot} + read()
if __name__ == "__main__":
    print(Mine().bid(None))
"""


@pytest.mark.parametrize("seed", range(int(os.environ.get("ARENA_PROJECTS", 24))))
def test_each_version_plays_as_plain_python_did(play, far, monkeypatch, seed):
    choose = (chance := random.Random(seed)).choice
    Path("home/work").mkdir(parents=True)
    monkeypatch.chdir("home/work")
    monkeypatch.setenv("PYTHONPATH", str(far / "on_path"), prepend=os.pathsep)
    main, name = choose(LAYOUTS)
    helper, imports = (text.replace("FAR", str(far)) for text in IMPORTS[seed % len(IMPORTS)])
    helper, cwd = Path(main).parent / helper, Path("mine" if name.endswith("/") else ".")
    (path, base), data, read = choose(PATHS), choose(NAMES), choose(READS)
    folder = helper.parent if base == "helper" else cwd
    for needed in (Path(main).parent, folder, far / "elsewhere"):
        needed.mkdir(parents=True, exist_ok=True)
    (folder / "linked").symlink_to(far / "elsewhere")
    values = {"bot": 1, "helper": 10, "data": 40}
    damage = "; ".join(plant_victims(cwd, chance))
    declared = ""
    if choose([True, False]):
        git("init", "-q", "..")

    def save_and_run():
        source = HELPER.format(name=data.encode().hex(), path=path, read=read, **values)
        write(
            {
                main: BOT.format(imports=imports, damage=damage, declared=declared, **values),
                helper: source,
            }
        )
        write({folder / data: str(values["data"])})
        command = [sys.executable, "-B", Path(main).resolve()]
        return int(subprocess.check_output(command, cwd=cwd))

    before, workers = save_and_run(), choose([0, 0, 2])
    states = state_of(".."), state_of(far)
    with pytest.raises(ArenaError, match=r"might need .*credentials.json"):
        play([name, "even"])
    assert (state_of(".."), state_of(far)) == states
    declared = "    data = []\n"
    save_and_run()
    states = state_of(".."), state_of(far)
    play([name, "even"], out="old", seeds=1, workers=workers)
    assert (state_of(".."), state_of(far)) == states
    assert not holds("old", SECRET)
    values[choose(list(values))] += 5
    after = save_and_run()
    run = play([name, "mine@old"], seeds=1, workers=workers)
    assert after == before + 5
    assert (spent(run, "mine"), spent(run, "mine@old"), errors(run)) == ({after}, {before}, {})
