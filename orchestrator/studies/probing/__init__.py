"""`orchestrate probe`: a search for the opponents and maps that beat a bot."""
