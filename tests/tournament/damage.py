"""Files of a user's, and statements with which a bot damages them by relative paths."""

from tests.tournament.support import write

SECRET = "hunter2"
# The statements need `os` and `shutil`, and the victim that each has, seen from the bot's `cwd`.
DEEDS = {
    "stats/history.csv": "print(1, file=open('stats/history.csv', 'a'))",
    "../above/table.json": "open('../above/table.json', 'w').write('0')",
    "replays/old/a": "shutil.rmtree('replays/old')",
    "notes.txt": "os.rename('notes.txt', 'notes.old')",
    "saves/a": "os.rename('saves', 'saves.old')",
    "gone.txt": "os.remove('gone.txt')",
    "tool.sh": "os.chmod('tool.sh', 0o400)",
    "memory.json": "open('new', 'w').close(); os.replace('new', 'memory.json')",
    "linked.txt": "open('link', 'w').write('0')",
    "cleared/a": "os.system('rm -rf cleared')",
}


def plant_victims(cwd, chance):
    """Returns a few statements. git ignores all the victims, so none may be stored."""
    write({cwd / victim: SECRET for victim in (*DEEDS, "credentials.json")})
    (cwd / "link").symlink_to("linked.txt")
    names = (victim.removeprefix("../") for victim in (*DEEDS, "credentials.json"))
    write({cwd / ".gitignore": "\n".join(names), cwd / "../above/.gitignore": "*"})
    return [DEEDS[victim] for victim in chance.sample(sorted(DEEDS), 4)]
