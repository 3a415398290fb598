"""The bots that `orchestrate new` writes."""

import re
from collections.abc import Iterator
from pathlib import Path

import core_ext.tinyhold
from orchestrator.errors import ArenaError
from orchestrator.tinyhold.starters.rust_declarations import rust_declarations

HEADER = Path(core_ext.tinyhold.__file__).with_name("tinyhold.h")
_HERE = Path(__file__).parent
# The folders that each language's starter is made of, and where in the bot's folder each goes.
_FOLDERS = {
    "js": {"js": "", "node": ""},
    "ts": {"ts": "", "node": "src/"},
    "cpp": {"cpp": ""},
    "rust": {"rust": ""},
}
_OTHER_NAMES = {"c++": "cpp", "rs": "rust", "javascript": "js", "typescript": "ts"}
_ENTRY = "entry.toml"  # the lines of its entry in bots.toml
_RENAMED = {"gitignore": ".gitignore"}  # hidden here, it would apply to our own repository
# bot.ts has types only in these forms, so that without them it is the JavaScript starter.
_TYPES = re.compile(
    r"""^(import\ )?type\ .*\n
      | ^interface\ [^}]*}\n
      | :\ (number|[A-Z][\w<>\[\]]*)(\ \|\ \w+)?
    """,
    re.MULTILINE | re.VERBOSE,
)


def starter_files(name: str, language: str) -> dict[str, str]:
    """The texts by their paths under bots/, and what to add to bots.toml."""
    wanted = _OTHER_NAMES.get(language.lower(), language.lower())
    if wanted == "python":
        return {f"{name}.py": (_HERE / "bot.py").read_text("utf-8")}
    if wanted not in _FOLDERS:
        choices = ", ".join(["python", *_FOLDERS])
        raise ArenaError(f"There is no TinyHold starter in {language}. Choose one of {choices}.")
    texts = {
        place + path: text
        for folder, place in _FOLDERS[wanted].items()
        for path, text in _files_in(folder)
    }
    heading = name if name.isascii() else f'"{name}"'
    entry = f'[{heading}]\ncwd = "bots/{name}"\n{texts.pop(_ENTRY)}'
    return {f"{name}/{path}": text for path, text in texts.items()} | {"bots.toml": entry}


def _files_in(folder: str) -> Iterator[tuple[str, str]]:
    for file in sorted(filter(Path.is_file, (_HERE / folder).rglob("*"))):
        path = file.relative_to(_HERE / folder).as_posix()
        yield _RENAMED.get(path, path), file.read_text("utf-8")
    if folder == "cpp":
        yield HEADER.name, HEADER.read_text("utf-8")
    if folder == "rust":
        yield "declarations.rs", rust_declarations(HEADER.read_text("utf-8"))
    if folder == "js":
        typed = (_HERE / "ts/src/bot.ts").read_text("utf-8")
        yield "bot.mjs", _TYPES.sub("", typed).replace("\n\n\n", "\n\n")
    if folder == "node":
        from orchestrator.tinyhold.wire.protocol.typescript import declarations

        yield "protocol.d.ts", declarations()
