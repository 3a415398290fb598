"""What a drill is to a tournament: naming it, freezing it and checking it."""
