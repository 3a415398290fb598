"""The plain tournament: a round robin or a gauntlet, and its ratings."""
