"""The installed releases that a bot imports."""

import sys
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions

from orchestrator.installed import arena_packages
from orchestrator.text import digest


def libraries_of(modules: Iterable[str]) -> list[str]:
    """Each as its name and version."""
    packages = {name.partition(".")[0] for name in modules}
    packages -= sys.stdlib_module_names | arena_packages()
    starts = [f"\n{package}{end}" for package in packages for end in ("/", ".")]
    records = ((dist, f"\n{dist.read_text('RECORD')}") for dist in distributions() if starts)
    return sorted({_label(dist, text) for dist, text in records if any(s in text for s in starts)})


def installed_library(name: str) -> str | None:
    """As `libraries_of` would give it on this machine."""
    found = next(iter(distributions(name=name)), None)
    return _label(found, found.read_text("RECORD") or "") if found else None


def _label(distribution: Distribution, record: str) -> str:
    """A package installed from a folder can change within a version, so its hashes count too."""
    label = f"{distribution.name} {distribution.version}"
    if '"dir_info"' not in (distribution.read_text("direct_url.json") or ""):
        return label
    hashed = sorted(line for line in record.splitlines() if "sha256=" in line and ".." not in line)
    return f"{label} ({digest(*hashed)[:8]})"
