"""A bot as it enters a run: a frozen version, with its settings and its fingerprint."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from orchestrator.bot import Parameter
from orchestrator.errors import ArenaError
from orchestrator.text import did_you_mean, digest
from orchestrator.tournament.bots.frozen import FrozenVersion, Prepared, Settings


@dataclass(frozen=True, eq=False)
class Entrant:
    """One version of a bot, with its settings."""

    base: str  # the name without settings
    frozen: FrozenVersion
    parameters: Mapping[str, Parameter]
    settings: Settings
    origin: str = ""  # the run that it was taken from
    copy: int = 1  # which of several identical entrants this is

    @classmethod
    def of(cls, base: str, prepared: Prepared, origin: str = "") -> Entrant:
        return cls(base, prepared.frozen, prepared.parameters, {}, origin)

    @cached_property
    def name(self) -> str:
        settings = ",".join(f"{key}={value}" for key, value in sorted(self.settings.items()))
        name = f"{self.base}:{settings}" if settings else self.base
        return name if self.copy == 1 else f"{name}#{self.copy}"

    @cached_property
    def fingerprint(self) -> str:
        settings = sorted(self.settings.items())
        changed = [(key, value) for key, value in settings if value != self.parameters[key].default]
        return digest(self.frozen.digest, changed)

    def with_settings(self, settings: Mapping[str, str | float]) -> Entrant:
        checked = checked_settings(self.base, self.parameters, settings)
        return replace(self, settings={**self.settings, **checked})


def checked_settings(
    bot: str,
    parameters: Mapping[str, Parameter],
    settings: Mapping[str, str | float],
    noun: str = "bot",
) -> Settings:
    checked = {}
    for key, value in settings.items():
        if key not in parameters:
            hint = did_you_mean(key, parameters) if parameters else "It declares none."
            raise ArenaError(f"The {noun} {bot} has no parameter {key!r}. {hint}")
        default, low, high, _ = parameters[key]
        whole = isinstance(default, int)
        try:
            number = float(value)
        except ValueError:
            number = float("nan")
        if not low <= number <= high or (whole and not number.is_integer()):
            raise ArenaError(
                f"{key} of the {noun} {bot} must be a {'whole ' * whole}number "
                f"from {low} to {high}, not {value!r}."
            )
        checked[key] = int(number) if whole else number
    return checked
