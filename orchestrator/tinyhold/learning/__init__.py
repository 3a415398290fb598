"""`orchestrate train`. Only ppo.py needs the extra `learn`."""
