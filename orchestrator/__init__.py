"""A headless arena for game bots."""
