"""The Bot API and its extensions as structures. The JSON Schema is generated from them.

The arena writes and checks messages with these when it is the game. When it is the bot, it reads
the real game's with the forgiving structures of messages.py instead.
"""
