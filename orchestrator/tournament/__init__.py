"""Plan games, play them on workers and collect the results."""
