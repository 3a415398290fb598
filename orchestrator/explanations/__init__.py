"""Why a game was lost, and why a bot loses over a run."""
