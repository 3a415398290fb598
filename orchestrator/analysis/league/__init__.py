"""A league's standings, and what it has yet to find out."""

from orchestrator.analysis.league.standings import Standings

__all__ = ["Standings"]
