"""A lasting run that remembers every version of a bot."""
