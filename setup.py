"""Builds the Cython core and the compiled parts of the built-in bots.

ARENA_SANITIZE=1 adds AddressSanitizer and UBSan; ARENA_ANNOTATE=1 writes Cython's HTML annotations.
ARENA_SKIP_EXTENSIONS=1 is for `./run`, which compiles them in place before it installs the package.
"""

import gc
import os
import sys
from fnmatch import fnmatch
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

# The built-in bots install as `tinyhold_bots`, so a user's own `bots` never shadows them.
BOTS = Path("bots")
JOBS = os.cpu_count() or 1

# Cython's helper code is compiled once, into this module, instead of into every extension.
SHARED_UTILITY = "core_ext._cython"
# A bot's own Python loads this one, and cannot import the shared module.
STANDALONE = Path("core_ext/tinyhold/turn_parser.pyx")

# The first pattern that matches a module's name decides. -O1 compiles twice as fast as -O3, and
# costs little where the code mostly calls Python.
OPTIMIZATION = {
    "core_ext.*.simulation": "-O3",
    "core_ext.grid.*": "-O3",
    "core_ext.tinyhold.entity*": "-O3",
    "core_ext.tinyhold.map_queries": "-O3",
    "core_ext.tinyhold.unit_*": "-O3",
    SHARED_UTILITY: "-O1",
    "core_ext.*.rules": "-O1",
    "core_ext.*.staging": "-O1",
    "core_ext.*.pickling": "-O1",
    "core_ext.*.positions": "-O1",
    "core_ext.*.command_json": "-O1",
    "core_ext.pen": "-O1",
    "core_ext.*": "-O2",
    "tinyhold_bots.playbook.profiles": "-O1",
    "tinyhold_bots.playbook.*": "-O2",
    "*": "-O1",
}

# Fused multiply-adds would make a bot's arithmetic differ between ARM and x86-64.
compile_flags = ["-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-plt"]
compile_flags.append("-Wno-all")  # looking for warnings in generated code takes 7% of the time
link_flags = []
if os.environ.get("ARENA_SANITIZE"):
    link_flags = ["-fsanitize=address,undefined"]
    compile_flags += [*link_flags, "-O1", "-g1", "-fno-wrapv", "-fno-sanitize-recover=all"]


def extension(source: Path) -> Extension:
    root = BOTS if source.is_relative_to(BOTS) else Path()
    name = ".".join(source.relative_to(root).with_suffix("").parts)
    level = next(level for pattern, level in OPTIMIZATION.items() if fnmatch(name, pattern))
    return Extension(
        name, [str(source)], extra_compile_args=[level, *compile_flags], extra_link_args=link_flags
    )


def translate(sources: list[Path], shared: str | None, **directives: bool) -> list[Extension]:
    modules: list[Extension] = cythonize(  # type: ignore[no-untyped-call]
        [extension(source) for source in sorted(sources)],
        build_dir="build/cython",
        include_path=[".", str(BOTS)],
        compiler_directives={
            "language_level": 3,
            "auto_pickle": False,
            "binding": False,
            "embedsignature": True,  # for help(), notebooks and stubtest
            "embedsignature.format": "clinic",
            **directives,
        },
        shared_utility_qualified_name=shared,
        annotate=bool(os.environ.get("ARENA_ANNOTATE")),
        nthreads=JOBS,
        quiet=True,
    )
    return modules


def extensions() -> list[Extension]:
    gc.set_threshold(200_000)  # or Cython spends a fifth of its time on collecting garbage
    core = [source for source in Path("core_ext").rglob("*.pyx") if source != STANDALONE]
    core.append(Path(*SHARED_UTILITY.split(".")).with_suffix(".c"))  # Cython writes this one
    bots = [types.with_suffix(".py") for types in BOTS.glob("*_bots/**/*.pxd")]
    like_c = {"cdivision": True, "boundscheck": False, "wraparound": False}
    like_python = {"infer_types": True, "annotation_typing": False, "auto_pickle": True}
    return [
        *translate(core, SHARED_UTILITY, **like_c),
        *translate([STANDALONE], None, **like_c),
        *translate(bots, SHARED_UTILITY, **like_python),
    ]


if __name__ == "__main__":
    if sys.platform == "win32":
        sys.exit("tinyhold-arena cannot be built on Windows itself. Use WSL: `wsl --install`.")
    bot_packages = find_packages(str(BOTS), include=["*_bots", "*_bots.*"])
    setup(
        packages=find_packages(include=["core_ext*", "orchestrator*"]) + bot_packages,
        package_dir={name: str(BOTS / name) for name in bot_packages if "." not in name},
        ext_modules=[] if os.environ.get("ARENA_SKIP_EXTENSIONS") else extensions(),
        options={"build_ext": {"parallel": str(JOBS)}},
    )
