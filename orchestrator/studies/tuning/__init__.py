"""`orchestrate tune`: search for a bot's best parameters, then test them on fresh seeds."""
