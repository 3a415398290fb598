"""Running a bot: its copy of its files, its process, and its seat in a game."""
