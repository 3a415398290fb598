"""Where the bots and games that a section names lead. That depends on where it is shown."""

from orchestrator.report.parts import Answer
from orchestrator.report.wording import Sheet


class Links:
    """These lead nowhere, as in a notebook."""

    is_private = True  # only the user sees the page, so it may quote errors

    @property
    def shows_commands(self) -> bool:
        return True

    def linked(self, sheet: Sheet) -> Sheet:
        """The sheet, with the bots in its second column as links."""
        return sheet

    def games(self, bot: str, by: str, name: str) -> str | None:
        """The address of the bot's games against that opponent, or on that map."""
        return None

    def evidence(self, answer: Answer) -> str | None:
        return None

    def errors(self, bot: str) -> str | None:
        return None

    def replay(self, game_id: str) -> str | None:
        return None

    def replay_command(self, game_id: str) -> str:
        return ""
