"""Builds the Cython core and the compiled parts of the built-in bots.

ARENA_SANITIZE=1 adds AddressSanitizer and UBSan; ARENA_ANNOTATE=1 writes Cython's HTML annotations.
"""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

# The built-in bots install as `tinyhold_bots`, so a user's own `bots` never shadows them.
BOTS = Path("bots")
JOBS = os.cpu_count() or 1

# Fused multiply-adds would make a bot's arithmetic differ between ARM and x86-64.
compile_flags = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-plt"]
link_flags = []
if os.environ.get("ARENA_SANITIZE"):
    link_flags = ["-fsanitize=address,undefined"]
    compile_flags += [*link_flags, "-O1", "-g1", "-fno-wrapv", "-fno-sanitize-recover=all"]


def compiled(sources: list[Path], root: Path, **directives: bool) -> list[Extension]:
    extensions = [
        Extension(
            ".".join(source.relative_to(root).with_suffix("").parts),
            [str(source)],
            extra_compile_args=compile_flags,
            extra_link_args=link_flags,
        )
        for source in sorted(sources)
    ]
    modules: list[Extension] = cythonize(  # type: ignore[no-untyped-call]
        extensions,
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
        annotate=bool(os.environ.get("ARENA_ANNOTATE")),
        nthreads=JOBS,
        quiet=True,
    )
    return modules


if __name__ == "__main__":
    if sys.platform == "win32":
        sys.exit("tinyhold-arena cannot be built on Windows itself. Use WSL: `wsl --install`.")
    core = list(Path("core_ext").rglob("*.pyx"))
    typed_bots = [types.with_suffix(".py") for types in BOTS.glob("*_bots/**/*.pxd")]
    bot_packages = find_packages(str(BOTS), include=["*_bots", "*_bots.*"])
    setup(
        packages=find_packages(include=["core_ext*", "orchestrator*"]) + bot_packages,
        package_dir={name: str(BOTS / name) for name in bot_packages if "." not in name},
        ext_modules=compiled(core, Path(), cdivision=True, boundscheck=False, wraparound=False)
        + compiled(typed_bots, BOTS, infer_types=True, annotation_typing=False, auto_pickle=True),
        options={"build_ext": {"parallel": str(JOBS)}},
    )
