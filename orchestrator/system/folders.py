"""Where Linux and macOS keep installed software and caches."""

import os
import sys
from pathlib import Path

SYSTEM = ("/bin", "/dev", "/etc", "/lib", "/lib64", "/proc", "/sbin", "/sys", "/nix")
MACOS = ("/System", "/Library", "/private/etc", "/opt/homebrew")
IN_PREFIX = ("bin", "lib", "lib64", "libexec", "sbin", "share", "ssl")  # such as /usr or a venv


def system_folders() -> list[str]:
    prefixes = ("/usr", sys.prefix, sys.base_prefix)
    return [*SYSTEM, *MACOS, *(f"{prefix}/{name}" for prefix in prefixes for name in IN_PREFIX)]


def cache_folders() -> list[str]:
    folders = ["~/.cache", "~/Library/Caches", os.environ.get("XDG_CACHE_HOME") or "~/.cache"]
    return list(map(os.path.expanduser, folders))


def cache_folder() -> Path:
    """The arena's own, for this user. It may not exist yet."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tinyhold-arena")
