"""The `Kind` of bots written in Python: installed ones, files and classes."""

import ast
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from orchestrator.bot import BaseBot, Parameter
from orchestrator.errors import ArenaError
from orchestrator.game import Game
from orchestrator.installed import arena_packages, installed_bots
from orchestrator.text import digest
from orchestrator.tournament.bots import in_place
from orchestrator.tournament.bots.code import Code, Listing, Settings, pack
from orchestrator.tournament.bots.references import ABSOLUTE, HAS_SUFFIX, NAMES_FILES, parse
from orchestrator.tournament.bots.sandbox import MAIN, Sandbox
from orchestrator.tournament.bots.sources import Sources
from orchestrator.tournament.bots.written import keep_written
from orchestrator.tournament.options import Limits

FOLDER = Path("bots")
PICKLE = "class.pickle"


def listings(game: Game) -> Iterator[Listing]:
    installed = installed_bots(game)
    for name, entry in sorted(installed.items()):
        bot = entry.load()
        defaults = {key: parameter.default for key, parameter in bot.parameters().items()}
        yield Listing(name, _first_line(bot.__doc__ or sys.modules[entry.module].__doc__), defaults)
    for path in sorted(FOLDER.glob("*.py")):
        try:
            module = parse(path.read_bytes(), path)
        except ArenaError as error:
            yield Listing(path.stem, str(error), {})
            continue
        for node in reversed(module.body):
            if isinstance(node, ast.ClassDef) and node.bases:
                summary = _first_line(ast.get_docstring(node) or ast.get_docstring(module))
                name = f"./{path}" if path.stem in installed else path.stem
                yield Listing(name, summary, dict(_declared_parameters(node)))
                break


def freeze(name: str, game: Game) -> Code | None:
    path = Path(name).expanduser() if name.endswith(".py") else FOLDER / f"{name}.py"
    if entry := installed_bots(game).get(name):
        if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for overlong names)
            raise ArenaError(
                f"{name!r} is both an installed bot and {path}. "
                f"Rename the file, or write ./{path} to play it."
            )
        return _freeze_module(entry.module, entry.attr)
    if not os.path.isfile(path):  # noqa: PTH113
        return None
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a linked file keeps its own name)
    sources = Sources(path.parent, _root_for(path.parent))
    sources.add_module(path)
    return _freeze_sources(name, sources, path.parent, {"module": MAIN}, main=path)


def freeze_class(bot: type[BaseBot]) -> Code:
    module = sys.modules.get(bot.__module__)
    importable = bot.__module__ != "__main__" and getattr(module, bot.__name__, None) is bot
    if importable and getattr(module, "__file__", None):
        return _freeze_module(bot.__module__, bot.__name__)

    from orchestrator.tournament.bots import cells

    pickled, description, imports, strings = cells.dump(bot)
    script = getattr(module, "__file__", None)
    home = Path(script).resolve().parent if script else Path.cwd()
    sources = Sources(home, _root_for(home))
    for name in imports - {bot.__module__}:
        sources.add_import(name)
    names = filter(NAMES_FILES.fullmatch, strings)
    sources.add_named({(name, False) for name in names}, Path(script or "cell").resolve())
    for name in filter(HAS_SUFFIX.fullmatch, strings):
        if name.startswith(ABSOLUTE) and "*" not in name and not name.endswith((".log", ".py")):
            sources.add_in_place(name, is_written=False)
    return _freeze_sources(bot.__name__, sources, home, {"pickle": description}, pickled=pickled)


def try_out(name: str, code: Code, *_: object) -> Code:
    return code


@contextmanager
def open_code(code: Code, folder: Path, game: Game, limits: Limits) -> Iterator["PythonBot"]:
    yield PythonBot(code, folder, game)


class PythonBot:
    def __init__(self, code: Code, folder: Path, game: Game) -> None:
        self._details, self._folder, self._base = code.details, folder.resolve(), game.bot_class
        homes = dict.fromkeys(code.details["names"], code.details["home"])
        homes |= code.details.get("away", {})
        self._homes = {name: folder / home for name, home in homes.items()}
        self._main = folder / code.details["main"] if "main" in code.details else None
        self._installed = _still_installed(code)
        if "origin" in code.details:
            keep_written(folder, Path(code.details["origin"]))
        with self._bot_class() as bot:
            self._parameters = bot.parameters()

    def parameters(self) -> dict[str, Parameter]:
        return self._parameters

    def seat(self, settings: Settings) -> BaseBot:
        start = Path.cwd()
        with self._bot_class() as bot_class:
            place = Path.cwd()  # which its module may have changed
            if place != start and (self._details.get("uses_cwd") or place != self._folder):
                calls = {
                    name: _in_folder(place, getattr(bot_class, name))
                    for name, _ in inspect.getmembers(self._base, inspect.isfunction)
                    if not name.startswith("_")
                }
                bot_class = type(bot_class.__name__, (bot_class,), calls)
            # Set before __init__, which may read them and need not take them.
            bot: BaseBot = bot_class.__new__(bot_class)
            for name, value in settings.items():
                setattr(bot, name, value)
            bot_class.__init__(bot)
            return bot

    @contextmanager
    def _bot_class(self) -> Iterator[type[BaseBot]]:
        if self._installed:
            yield self._installed
            return
        # Relative paths reach the frozen data while the bot starts.
        place = chdir(self._folder if self._details["data"] else ".")
        with Sandbox(self._homes, self._main), place:
            if "pickle" in self._details:
                from orchestrator.tournament.bots import cells

                yield self._only_bot([cells.load((self._folder / PICKLE).read_bytes())])
                return
            module = import_module(self._details["module"])
            if "class" in self._details:
                yield self._only_bot([getattr(module, self._details["class"])])
            else:
                classes = [value for value in vars(module).values() if inspect.isclass(value)]
                yield self._only_bot([c for c in classes if c.__module__ == MAIN] or classes)

    def _only_bot(self, classes: list[type]) -> type[BaseBot]:
        bots = {c for c in classes if issubclass(c, self._base) and c is not self._base}
        leaves = [bot for bot in bots if not any(bot in other.__mro__[1:] for other in bots)]
        if not leaves:
            base = self._base
            raise ArenaError(f"It has no subclass of {base.__module__}.{base.__name__}.")
        if len(leaves) > 1:
            names = ", ".join(sorted(bot.__name__ for bot in leaves))
            raise ArenaError(f"It defines several bots ({names}). Keep one to a file.")
        return leaves[0]


def _in_folder(folder: Path, method: Callable[..., Any]) -> Callable[..., Any]:
    def moved(*arguments: Any, **keywords: Any) -> Any:
        with chdir(folder):
            return method(*arguments, **keywords)

    return moved


def _freeze_module(module: str, attribute: str) -> Code:
    sources, home, is_installed = _module_sources(module)
    details = {"module": module, "class": attribute, "installed": is_installed}
    return _freeze_sources(attribute, sources, home, details)


def _module_sources(module: str) -> tuple[Sources, Path, bool]:
    file = getattr(sys.modules.get(module), "__file__", None)
    if file is None:
        spec = find_spec(module)
        if spec is None or spec.origin is None:
            raise ArenaError(f"The module {module} is not installed.")
        file = spec.origin
    path = Path(file).resolve()
    home = path.parents[module.count(".") + path.name.startswith("__init__.")]
    package = module.partition(".")[0]
    is_installed = package in arena_packages() or home.name in ("site-packages", "dist-packages")
    sources = Sources(home, home, package) if is_installed else Sources(home, _root_for(home))
    sources.add_import(module)
    return sources, home, is_installed


def _freeze_sources(
    name: str,
    sources: Sources,
    home: Path,
    details: dict[str, Any],
    main: Path | None = None,
    pickled: bytes | None = None,
) -> Code:
    if details.get("installed"):  # a package's data is found beside its modules
        tops = {home / path.relative_to(home).parts[0] for path in sources.modules}
        sources.data = {path for path in sources.data if tops & set(path.parents)}
    files = sources.read(name)
    # Relative to the bot, so that the fingerprint is the same from any working directory.
    parts = [part for path in files for part in (os.path.relpath(path, home), files[path])]
    if not details.get("installed"):
        parts += [*_inherited(sources), *in_place.digests(sources.in_place).values()]
    at_home = all(folder.is_relative_to(home) for folder in sources.packages.values())
    root = home if at_home and not sources.data else sources.root
    away = {name: folder for name, folder in sources.packages.items() if folder != home}
    layout = {
        "home": str(home.relative_to(root)),
        "names": sorted(sources.packages),
        "away": {name: str(folder.relative_to(root)) for name, folder in away.items()},
        "data": bool(sources.data),
        "uses_cwd": sources.uses_cwd or bool(pickled and sources.data),
    }
    if not details.get("installed"):
        layout["origin"] = os.path.relpath(root)
        layout["in_place"] = in_place.digests(sources.in_place - sources.rewritten)
    if main:
        layout["main"] = str(main.relative_to(root))
    archived = {str(path.relative_to(root)): content for path, content in files.items()}
    archive = pack(archived | ({PICKLE: pickled} if pickled else {}))
    return Code("python", digest(sorted(details.items()), *parts), details | layout, archive)


def _inherited(sources: Sources) -> list[bytes]:
    """The source of the installed bots that a user's bot builds on."""
    files: dict[Path, bytes] = {}
    packages = arena_packages() - {"core_ext", "orchestrator"}
    for name in sorted(sources.elsewhere):
        if (package := name.partition(".")[0]) in packages:
            used, _, _ = _module_sources(package)
            used.add_import(name)
            files |= {path: path.read_bytes() for path in used.modules}
    return sorted(files.values())


def _still_installed(code: Code) -> type[BaseBot] | None:
    """An installed bot may be compiled, so it stands in for frozen source that equals its own."""
    with suppress(ArenaError, ImportError):
        if code.details.get("installed"):
            module, attribute = code.details["module"], code.details["class"]
            if _freeze_module(module, attribute).digest == code.digest:
                bot: type[BaseBot] = getattr(import_module(module), attribute)
                return bot
    return None


def _root_for(home: Path) -> Path:
    return Path.cwd() if home.is_relative_to(Path.cwd()) else home


def _declared_parameters(bot: ast.ClassDef) -> Iterator[tuple[str, str]]:
    for statement in bot.body:
        match statement:
            case ast.Assign([target], ast.Call(ast.Name("param"), [default, *_])) | ast.AnnAssign(
                target, _, ast.Call(ast.Name("param"), [default, *_])
            ):
                yield ast.unparse(target), ast.unparse(default)


def _first_line(docstring: str | None) -> str:
    return (docstring or "").strip().partition("\n")[0]
