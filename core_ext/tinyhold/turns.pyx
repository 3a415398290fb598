"""What the arena does for an outside bot in every turn. Subclasses in Python do all the rest."""
from libc.stdint cimport int32_t
from libc.string cimport memcmp

from core_ext.pen cimport Pen
from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.rules cimport TICKS_PER_TURN
from core_ext.tinyhold.state cimport NEVER
from core_ext.tinyhold.text cimport put, put_number

from msgspec.json import encode

from core_ext.tinyhold.snapshot import DeltaWriter, SnapshotWriter
from core_ext.websocket import BotFailure

cdef enum:
    MAX_BACKLOG = 2 << 20  # bytes, above which turns are skipped (section 4)
    MAX_MESSAGES_PER_TURN = 10_000
    MAX_ID_BYTES = 64


cdef class TurnWriter:
    """Writes one seat's `turn` messages, as pieces to be sent one after another."""
    cdef bytes quoted_id
    cdef object snapshots, deltas
    cdef readonly Engine engine
    cdef readonly Pen pen
    cdef public int32_t grid_revision  # the engine's, when the grids were last looked at

    def __init__(self, Engine engine not None, str game_id not None, Pen pen not None):
        self.engine, self.pen, self.quoted_id = engine, pen, encode(game_id)
        self.snapshots, self.grid_revision = SnapshotWriter(engine), engine.ready().grid_revision
        if len(self.quoted_id) > MAX_ID_BYTES:
            raise ValueError("the game's id is too long")

    cpdef list turn(self, int32_t seq, bint deltas=False, bint steps=False):
        cdef char[MAX_ID_BYTES + 128] text
        cdef int32_t tick = self.ready_tick()
        cdef char* out = put_number(text, '{"type":"turn","seq":', seq)
        out = put(put(out, ',"gameId":'), self.quoted_id)
        out = put_number(put_number(out, ',"turn":', tick // TICKS_PER_TURN), ',"tick":', tick)
        head = text[:out - text]
        if deltas and self.deltas is not None:
            return [head, b',"delta":', self.deltas.encode(), b"}"]
        return self.with_snapshot(head, deltas, steps)

    cpdef list with_snapshot(self, bytes head, bint deltas, bint steps):
        """End a message with the whole state. With `deltas`, later turns build on this one."""
        self.deltas = DeltaWriter(self.engine, steps) if deltas else None
        return [head, b',"snapshot":', *self.snapshots.pieces(), b"}"]

    cdef int32_t ready_tick(self) except -1:
        if self.engine is None:
            raise ValueError("the writer has no game")
        return self.engine.ready().tick


cdef class TurnTaker:
    """Gives the turns of one connection, and hears the replies."""
    cdef public object connection
    cdef public object shortener  # None, unless the bot's preload takes shortened turns
    cdef public TurnWriter game  # None between games
    cdef readonly int32_t sent  # messages, which is also the last `seq`
    cdef public int32_t received  # messages in this turn
    cdef readonly int32_t shown_tick
    cdef public int32_t every_turns
    cdef public int32_t skipped  # turns, since the last warning of that
    cdef public bint has_warnings
    cdef public bint says_turn_done, owes_turn_done, wants_deltas, wants_steps

    def __init__(self, connection):
        self.connection, self.every_turns = connection, 1

    def answer(self, bytes data):
        raise NotImplementedError

    def send_warnings(self):
        raise NotImplementedError

    def send_changed_grid(self):
        raise NotImplementedError

    cpdef int32_t next_seq(self) except -1:
        self.sent = self.sent % NEVER + 1  # after two billion messages, it starts again
        return self.sent

    cpdef bint is_behind(self) except -1:
        return self.connection.backlog > MAX_BACKLOG

    cpdef begin_turn(self):
        """Call it for each state that is sent."""
        self.shown_tick, self.owes_turn_done = self.playing().ready_tick(), self.says_turn_done
        self.game.pen.start_turn(self.shown_tick)

    def show_turn(self):
        """False if the bot has asked not to see this turn, or is too far behind.

        Calling a method through its class spares the search for one that overrides it.
        """
        cdef TurnWriter game = self.playing()
        cdef int32_t seq
        self.received = 0
        if game.ready_tick() // TICKS_PER_TURN % max(self.every_turns, 1):
            return False
        if TurnTaker.is_behind(self):
            self.skipped += 1
            self.has_warnings = True
            return False
        if self.has_warnings:
            self.send_warnings()
        if game.grid_revision != game.engine.world.grid_revision:
            self.send_changed_grid()
        TurnTaker.begin_turn(self)
        seq = TurnTaker.next_seq(self)
        pieces = TurnWriter.turn(game, seq, self.wants_deltas, self.wants_steps)
        if self.shortener is not None and not self.wants_deltas:
            self.connection.send_shortened(self.shortener.shorten(pieces))
        else:
            self.connection.send(pieces)
        return True

    def hear(self, seconds):
        """Answer what arrives, waiting for it at most that long. Returns whether anything did."""
        return self.answer_all(seconds)

    def hears_turn_done(self, seconds):
        """Whether the bot owes a `turnDone`, and it comes with its next messages."""
        return self.owes_turn_done and self.answer_all(seconds) and not self.owes_turn_done

    cdef bint answer_all(self, seconds) except -1:
        cdef list messages = self.connection.exchange(seconds)
        cdef bint was_owed = self.owes_turn_done
        for message in messages:
            if self.is_usual_turn_done(message):
                self.owes_turn_done = False
            else:
                self.answer(message)
        if self.owes_turn_done or not was_owed:  # after `turnDone`, answers go with the next turn
            self.connection.flush()
        self.received += len(messages)
        if self.received > MAX_MESSAGES_PER_TURN:
            raise BotFailure(
                f"flooded the game with over {MAX_MESSAGES_PER_TURN:,} messages a turn"
            )
        return len(messages) > 0

    cdef bint is_usual_turn_done(self, bytes message) noexcept:
        """Most replies are just this text, which then needs no parsing."""
        cdef char[64] text
        cdef char* end = put(put_number(text, '{"type":"turnDone","tick":', self.shown_tick), "}")
        if not self.says_turn_done or message is None or len(message) != end - text:
            return False
        return not memcmp(text, <char*>message, len(message))

    cdef TurnWriter playing(self):
        if self.game is None:
            raise ValueError("no game is running")
        return self.game
