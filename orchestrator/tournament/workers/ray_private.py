"""Overrides private attributes of Ray, for settings that it has no option for."""

from orchestrator.errors import ArenaError


def override(owner: object, name: str, value: object) -> None:
    """Fail if the attribute is missing. After a rename in Ray, assigning would have no effect."""
    if not hasattr(owner, name):
        raise ArenaError(
            f"This release of Ray has no {getattr(owner, '__name__', owner)}.{name}, which "
            "the arena changes to keep Ray from contacting other machines. Install the one that "
            "tinyhold-arena asks for, or play with --workers 0."
        )
    setattr(owner, name, value)
