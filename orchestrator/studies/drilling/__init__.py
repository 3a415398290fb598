"""What a tournament with `--drill` found."""
