"""What a version consists of, for a user to read."""

from pathlib import Path

from orchestrator.tournament.bots.frozen import OURS, FrozenVersion
from orchestrator.tournament.bots.originals import is_hidden, shown
from orchestrator.tournament.bots.versions.python import BUILT_IN

MAX_WIDTH = 60  # of the column of names


def contents(frozen: FrozenVersion) -> dict[str, str]:
    """Each file and library, with the reason why it counts. The user's own files come first."""
    version, own, ours = frozen.version, {}, {}
    is_built_in = getattr(version, "is_built_in", False)
    for name, member in frozen.members().items():
        if is_built_in or name.startswith(f"{OURS}/"):
            ours[name.removeprefix(f"{BUILT_IN}/").removeprefix(f"{OURS}/")] = member.reason
        else:
            own[shown(Path(frozen.origin, name))] = member.reason
    for hidden in version.hidden.values():
        own[shown(hidden.place)] = "hidden, so it counts but is never stored"
    for name in version.placeholders:
        if not is_hidden(name):
            own[shown(Path(frozen.origin, name))] = "present by name only, and empty"
    for place in version.pinned:
        own[place] = "reached by its absolute path, so it counts but is used where it is"
    return own | ours | dict.fromkeys(version.libraries, "installed, so only its version counts")


def contents_text(rows: dict[str, str]) -> str:
    width = min(max(map(len, rows), default=0), MAX_WIDTH)
    lines = [f"  {name:{width}}  {reason}".rstrip() for name, reason in rows.items()]
    return "\n".join(lines) or "  It has no files, since it runs elsewhere."
