"""The Bot API over WebSockets: the arena as the game (`host`), and as a bot (`serve`)."""

ORIGIN = "https://tinyhold.cz"
TICK_SECONDS = 0.033
TICKS_PER_TURN = 4
TURN_SECONDS = TICKS_PER_TURN * TICK_SECONDS
SWITCHES = ("turnDone", "deltas")  # the extensions that a bot turns on with `config`
EXTENSIONS = (*SWITCHES, "log", "draw")

# The limits of section 5.2.
MAX_MESSAGE_BYTES = 256 << 10
MAX_COMMANDS = 100
MESSAGES_PER_SECOND = 20
MAX_EVERY_TURNS = 30

MAX_GAME_MESSAGE_BYTES = 32 << 20  # our own limit, far above any snapshot
