"""Where games are played: in this process, or in supervised processes on Ray."""
