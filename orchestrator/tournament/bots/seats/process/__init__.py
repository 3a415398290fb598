"""A user's Python bot in a process of its own, which imports it once and forks for each game.

`spawner`, `interpreter` and `proxies` run beside the engine. The other modules run on the bot's
side: `main` starts there, and imports little, because every module that a process holds slows its
forks. They use `_thread`, since `threading` does costly work in every fork.
"""
