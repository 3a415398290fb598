"""The built-in drills. Each file works as it is when it is copied to drills/."""
