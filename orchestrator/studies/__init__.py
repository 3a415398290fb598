"""What `tune` and `balance` share: a run of their own, and findings that show themselves."""
