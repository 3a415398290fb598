"""`orchestrate balance`: the same seeds under variants of the rules, and what changed."""
