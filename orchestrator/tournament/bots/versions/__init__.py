"""What a bot is: finding its files, freezing them, and checking the frozen copy."""
