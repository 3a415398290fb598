"""What the Macro environment and a trained bot share, so that they cannot disagree."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from orchestrator.tinyhold import Bot, Match, View
from tinyhold_bots.macro.features import Features
from tinyhold_bots.macro.steering import Steering

TURN_TICKS = 4
DRAFT_ROOM = 8  # with more room than this in the population, no pawns are sent to war
Choice = Mapping[str, Any]  # an option for each name in `choices`


class Macro(Bot):
    """Makes a few choices every `period` ticks, and has the routines of `master` carry them out."""

    period = 192
    choices: ClassVar[Mapping[str, Sequence[Any]]] = {
        "pawns": (6, 10, 14, 17, 20, 24, 30),
        "halls": (1, 2, 3, 4, 5, 7),
        "soldier": ("archer", "warrior", "spearman"),
        "build": (None, "archery", "barracks", "farm", "tower", "castle"),
        "attack_odds": (0.4, 0.65, 0.9, 1.2, 1.6, float("inf")),
        "retreat_odds": (0.0, 0.35, 0.55, 0.75, 0.95),
        "draft": (None, 12, 6),
    }
    reward: ClassVar[Callable[[Match, int], float] | None] = None

    def on_start(self, view: View) -> None:
        self.steering = Steering(view)
        self.standard_features = Features(view, self.steering.command)
        self.choose_at = view.tick
        self.given_action: Sequence[int] | None = None  # by an environment, in place of `choose`

    def features(self, view: View) -> Sequence[float]:
        """What the agent observes. There must always be the same number of them."""
        return self.standard_features.read()

    def allows(self, view: View, name: str, option: Any) -> bool:
        """Whether that option of that choice is open now. At least one of each must be."""
        if name == "draft" and option is not None:
            return bool(view.pop >= view.rules["start"]["popCapMax"] - DRAFT_ROOM)
        return name != "build" or option is None or view.can_afford(option)

    def apply(self, view: View, choice: Choice) -> None:
        """Called once in each period, with the options that were chosen."""
        self.steering.steer(choice)

    def play(self, view: View) -> int:
        """Gives this turn's orders, and returns in how many turns it wants to be called again."""
        return self.steering.play()

    def mask(self, view: View) -> list[bool]:
        """`allows`, for every option of every choice in turn."""
        choices = self.choices.items()
        return [self.allows(view, name, option) for name, options in choices for option in options]

    def choose(self, view: View) -> Sequence[int]:
        """The index of an option for each choice, when it plays outside an environment."""
        raise NotImplementedError(f"{type(self).__name__} needs a method choose(self, view)")

    def on_turn(self, view: View) -> None:
        if view.tick >= self.choose_at:
            self.choose_at = view.tick + self.period
            action = self.choose(view) if self.given_action is None else self.given_action
            chosen = zip(self.choices.items(), action, strict=True)
            self.apply(view, {name: options[index] for (name, options), index in chosen})
        turns_left = -((view.tick - self.choose_at) // TURN_TICKS)
        self.every_turns = min(self.play(view), turns_left)
