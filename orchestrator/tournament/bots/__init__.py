"""Finding bots by name, freezing them, and opening them on a worker."""
