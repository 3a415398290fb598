"""Runs the `build` line of bots.toml, in a folder of the cache that is kept for the bot."""

import glob
import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from filelock import FileLock

from orchestrator.errors import ArenaError
from orchestrator.program import PLACEHOLDER, Entry
from orchestrator.store.drafts import write_atomically, writing_to
from orchestrator.system.folders import cache_folder
from orchestrator.system.guard import Guarded
from orchestrator.system.processes import describe_ending
from orchestrator.system.scratch import temporary_log
from orchestrator.text import digest
from orchestrator.tournament.bots.frozen import Member, pack, unpack
from orchestrator.tournament.bots.originals import NODE_MODULES, Originals, shown
from orchestrator.tournament.bots.ownership import ownership_of
from orchestrator.tournament.bots.seats.unfrozen_files import line_to_add
from orchestrator.tournament.bots.versions.command_files import CommandFiles
from orchestrator.tournament.bots.versions.files import BotFiles

KEPT_BUILDS = 32  # of each bot
MADE = "made by its build"
NOT_FOUND = 127  # the status of a shell that cannot find a program
MAX_OUTPUT = 16 << 20
# How ELF, Mach-O, Java class and WebAssembly files begin.
COMPILED_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm")
COMPILED_LANGUAGES = (".c", ".cc", ".cpp", ".h", ".hpp", ".rs", ".go", ".zig", ".java", ".kt")
BUILD_TOOLS = r"make|cmake|ninja|cargo|go|g\+\+|gcc|cc|c\+\+|clang\+*|rustc|javac|mvn|tsc"
BUILD_FIRST = re.compile(rf"((?:{BUILD_TOOLS})(?: .*?)?) *&& *(?!.*&&)")  # as in `make && ./bot`
USUAL_BUILDS = {"Makefile": "make", "Cargo.toml": "cargo build --release", "go.mod": "go build"}


def compiled_programs(files: CommandFiles) -> list[Path]:
    """Those that the bot's entry names, and any other that a script of its could start."""
    named = set(map(files.originals.resolve, files.named))
    return sorted(
        path
        for path, member in files.members.items()
        if path in named or (member.mode & 0o100 and NODE_MODULES not in path.parts)
        if member.content.startswith(COMPILED_STARTS) or path.suffix == ".jar"
    )


def check_needs_no_build(entry: Entry, files: CommandFiles, notify: Callable[[str], None]) -> None:
    """For an entry without `build`."""
    early = BUILD_FIRST.match(entry.command)
    usual = (
        line for name, line in USUAL_BUILDS.items() if files.originals.is_file(files.home / name)
    )
    line = line_to_add("build", early[1] if early else next(usual, ""))
    if early:
        line += "\n" + line_to_add("command", entry.command[early.end() :])
    programs = compiled_programs(files)
    guarded = files.project.guarded(programs)
    edits = [m.changed_at for path, m in files.members.items() if path.suffix in COMPILED_LANGUAGES]
    for program in programs:
        # A checkout writes a program and its sources within moments of each other.
        if program in guarded or max(edits, default=0) > files.members[program].changed_at + 10**9:
            raise ArenaError(
                f"{shown(program)} is a compiled program, and may be older than its sources. Say "
                f"how to build it. An empty `build` says to take it as it is.\n{line}"
            )
    if early:
        notify(f"builds itself each time that it starts. To build it only once, write:\n{line}")


def build(name: str, entry: Entry, files: CommandFiles, notify: Callable[[str], None]) -> None:
    """Replace what the user may have built by hand with what the build makes of the sources."""
    program = files.named and files.originals.resolve(files.named[0])
    for stale in compiled_programs(files):
        if stale == program and stale.suffix != ".jar":
            del files.members[stale]
    files.undecided = [path for path in files.undecided if path.suffix != ".o"]
    if files.undecided:  # the bot is about to be refused
        return
    recipe = digest(entry.build, entry.env)
    sources = files.freeze(files.home).identity
    folder = cache_folder() / "builds" / digest(str(files.home), name)
    result = folder / f"{digest(recipe, entry.words(), entry.files, *sources)}.zip"
    with writing_to(folder):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            if not result.exists():
                notify(f"is being built: {entry.build}")
                top = str(folder / "top")
                _update_sources(files, top, folder / "sources.json", recipe)
                _run(entry, top, files.home)
                write_atomically(result, pack(dict(_products(entry, files, top))))
            result.touch()
            for old in sorted(folder.glob("*.zip"), key=os.path.getmtime)[:-KEPT_BUILDS]:
                old.unlink()
            products = unpack(result.read_bytes())
    for seen, member in products.items():
        files.members[path := Path(os.path.normpath(files.home / seen))] = member
        files.built.add(path)
    files.unmatched = [given for given in files.unmatched if not _is_built(given, files)]


def _update_sources(files: BotFiles, top: str, record: Path, recipe: str) -> None:
    """Write what has changed since the last build, with the current time, as an editor would."""
    before: dict[str, str] = {}
    with suppress(OSError, ValueError):
        before = json.loads(record.read_bytes())
    if before.pop("", None) != recipe:  # build tools do not notice other flags or variables
        shutil.rmtree(top, ignore_errors=True)
        before = {}
    wanted = {str(path): digest(m.content, m.mode & 0o111) for path, m in files.members.items()}
    wanted |= {str(link): str(target) for link, target in files.links.items()}
    changed = {name for name, _ in before.items() ^ wanted.items()}
    # Until they are written, nothing is known of these, in case this process is killed.
    write_atomically(
        record, json.dumps(before | dict.fromkeys(changed, "") | {"": recipe}).encode()
    )
    for copy in (Path(top + name) for name in sorted(changed)):
        if not copy.parent.resolve().is_relative_to(Path(top).resolve()):
            continue  # it lies behind a link that has just been replaced
        shutil.rmtree(copy) if copy.is_dir() and not copy.is_symlink() else copy.unlink(True)
    for copy in (Path(f"{top}{folder}") for folder in sorted({files.home, *files.folders})):
        if copy.is_symlink():  # the build has made it, and it may lead to the user's own folder
            copy.unlink()
        copy.mkdir(parents=True, exist_ok=True)
    # An ignored file may have been built by hand from other sources, so all those are made newer.
    ignored = files.project.guarded(files.members) if files.project.has_git else set()
    is_doubtful = any(str(path) in changed for path in ignored)
    edited = sorted(
        (path not in ignored, member.changed_at, path)
        for path, member in files.members.items()
        if is_doubtful or str(path) in changed
    )
    for now, (*_, path) in enumerate(edited, time.time_ns() - len(edited)):
        (copy := Path(f"{top}{path}")).parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)  # the build may have put a link in its place
        copy.write_bytes(files.members[path].content)
        copy.chmod(files.members[path].mode | 0o600)
        os.utime(copy, ns=(now, now))
    for link, to in files.links.items():
        if str(link) in changed:
            (copy := Path(f"{top}{link}")).parent.mkdir(parents=True, exist_ok=True)
            copy.symlink_to(to if to == link else os.path.relpath(to, link.parent))
    write_atomically(record, json.dumps(wanted | {"": recipe}).encode())


def _run(entry: Entry, top: str, home: Path) -> None:
    assert entry.build
    variables = {name: text for name, text in entry.env.items() if not PLACEHOLDER.search(text)}
    with temporary_log() as output:
        # Its input is closed, so that a build which asks a question fails and does not wait.
        command = f"exec </dev/null\n{entry.build}"
        process = Guarded(
            command,
            os.environ | variables,
            f"{top}{home}",
            output,
            grace_seconds=1.0,
            max_output=MAX_OUTPUT,
        )
        try:
            status = process.status(wait=None)
        finally:
            process.end()
        if status:
            output.seek(0)
            text = output.read().decode(errors="replace").replace(top, "").rstrip()
            if status == NOT_FOUND:
                text += "\nInstall the missing compiler or tool, and see that it is on the PATH."
            raise ArenaError(
                f"Its build, `{entry.build}`, ended with {describe_ending(status)}.\n{text}"
            )


def _products(entry: Entry, sources: CommandFiles, top: str) -> Iterator[tuple[str, Member]]:
    """What the command and `files` name in the build's folder, unless it is an unchanged source."""
    home = Path(f"{top}{sources.home}").resolve()
    there = BotFiles(home, Originals(ownership_of([str(home)], [])))
    in_place = {link for link, target in sources.links.items() if link == target}
    named = (glob.escape(sources.seen(path)) for path in sources.named)
    declared = (sources.seen(sources.home / os.path.expanduser(text)) for text in entry.files or ())
    for given in (*named, *declared):
        pattern = os.path.join(glob.escape(str(home)), given)
        for path in there.sweep(there.originals.contents(pattern)):
            is_new = path.name == NODE_MODULES and not path.is_symlink()
            for file in there.originals.packages_in(path, home) if is_new else [path]:
                there.add(file, MADE)
                member = there.members.get(real := there.originals.resolve(file))
                original = Path(os.path.normpath(sources.home / there.seen(file)))
                source = sources.members.get(place := sources.originals.resolve(original))
                is_source = source and (
                    sources.is_hidden(place) or (member and source.content == member.content)
                )
                if member and not is_source and in_place.isdisjoint(real.parents):
                    yield there.seen(file), member


def _is_built(given: str, files: CommandFiles) -> bool:
    pattern = os.path.normpath(given)
    return any(fnmatchcase(files.seen(up), pattern) for p in files.built for up in (p, *p.parents))
