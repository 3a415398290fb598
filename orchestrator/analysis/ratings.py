"""Ratings that can be displayed in a notebook."""

from collections.abc import Hashable

import pandas as pd

from orchestrator.analysis.elo import EloFit
from orchestrator.analysis.results import Results
from orchestrator.errors import ArenaError
from orchestrator.text import did_you_mean


class Ratings(EloFit):
    @property
    def full_table(self) -> pd.DataFrame:
        return self.table.assign(better_than_next=pd.array(self.better_than_next, "Float64"))

    def records(self) -> list[dict[Hashable, object]]:
        """What `--json` prints."""
        table = self.full_table
        return table.astype(object).where(table.notna(), None).to_dict("records")

    def _repr_html_(self) -> str:
        # Imported here, since they are slow and only a notebook calls this.
        from orchestrator.report.pages import render_for_notebook
        from orchestrator.report.ratings import overview

        return render_for_notebook(overview(self), {})


def rate(games: pd.DataFrame, anchor: str | None = None) -> Ratings:
    """Rate a table of `bot_a`, `bot_b` and `score_a`; `anchor` names a bot to hold at 0."""
    results = Results.from_frame(games)
    if anchor is not None and anchor not in results.bots:
        hint = did_you_mean(anchor, results.bots)
        raise ArenaError(f"The anchor {anchor!r} played none of these games. {hint}")
    return Ratings(results, anchor)
