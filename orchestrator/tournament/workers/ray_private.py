"""Changing what Ray does not offer to change."""

from orchestrator.errors import ArenaError


def override(owner: object, name: str, value: object) -> None:
    """Plain assignment would pass even if Ray had renamed the thing, and leave it in force."""
    if not hasattr(owner, name):
        raise ArenaError(
            f"This release of Ray has no {getattr(owner, '__name__', owner)}.{name}, which "
            "the arena changes to keep Ray from contacting other machines. Install the one that "
            "tinyhold-arena asks for, or play with --workers 0."
        )
    setattr(owner, name, value)
