"""Runs a native bot, and gives it the table of tinyhold.h.

The bot holds no pointer into the game: it names views by handles, and gets copies. An exception
cannot unwind through its code. So a call that fails returns 0 and leaves the exception set, and
the first one is raised when the bot returns.
"""
from cpython.exc cimport PyErr_Occurred
from libc.stdint cimport int32_t, uint64_t
from libc.stdio cimport fflush, fputs, stderr, stdout
from libc.stdlib cimport abort

from core_ext.tinyhold.engine cimport Engine
from core_ext.tinyhold.native_api cimport th_api, th_view
from core_ext.tinyhold.state cimport MAX_PLAYERS
from core_ext.tinyhold.view cimport View

from core_ext.tinyhold.forward_model import fork_from_view


cdef extern from *:
    "static _Thread_local void *in_turn;"
    void* in_turn  # the Session whose bot this thread is running, or NULL

ctypedef void* (*Start)(const th_api*, th_view) noexcept
ctypedef void (*Turn)(void*, th_view) noexcept
ctypedef void (*End)(void*) noexcept

cdef th_view last_game = 0  # each game and fork of this process gets MAX_PLAYERS new handles


cdef int raise_if_failed() except -1:
    return -1 if PyErr_Occurred() else 0


cdef class Session:
    """The compiled half of a `Bot`. Its subclass gives the addresses of the library's functions."""
    cdef Turn turn
    cdef End end
    cdef void* bot
    cdef dict settings
    cdef View view  # of the real game
    cdef th_view handle  # of that view
    cdef dict forks  # the views of each fork, by the handle of its slot 0
    cdef object failure

    def on_start(self, View view not None):
        global in_turn
        cdef size_t start, turn, end
        self.end_game()
        start, turn, end = self._addresses
        self.settings = {name: getattr(self, name) for name in self.parameters()}
        self.turn, self.end, self.failure = <Turn>turn, <End>end, None
        self.view, self.handle, self.forks = view, new_handles() + view.slot, {}
        in_turn = <void*>self
        self.bot = (<Start>start)(&API, self.handle)
        self.end_call()
        if not self.bot:
            raise RuntimeError("this library was built for a later release of the arena")

    def on_turn(self, View view not None):
        global in_turn
        if not self.bot:
            raise RuntimeError("this bot has not started")
        self.view, in_turn = view, <void*>self
        self.turn(self.bot, self.handle)
        self.end_call()

    def __dealloc__(self):
        Session.end_game(self)

    cdef void end_game(self) noexcept:
        global in_turn
        cdef void* other = in_turn  # the garbage collector may run during another bot's turn
        in_turn = NULL
        if self.bot:
            self.end(self.bot)
        in_turn, self.bot = other, NULL

    cdef void keep_first_failure(self) noexcept:
        try:
            raise_if_failed()
        except BaseException as failure:
            self.failure = self.failure or failure

    cdef int end_call(self) except -1:
        global in_turn
        in_turn = NULL
        fflush(stdout)  # or a crash in a later turn would lose what the bot has printed
        self.keep_first_failure()
        if self.failure is not None:
            raise self.failure
        return 0


cdef th_view new_handles() noexcept:
    global last_game
    last_game += MAX_PLAYERS
    return last_game


cdef Session playing():
    if not in_turn:
        fputs("The bot called the arena outside its turn, or from another thread.\n", stderr)
        abort()
    if PyErr_Occurred():
        (<Session>in_turn).keep_first_failure()
    return <Session>in_turn


cdef list fork_of(th_view handle):
    views = playing().forks.get(handle & -MAX_PLAYERS)
    if views is None or handle % MAX_PLAYERS >= len(views):
        raise ValueError(f"the handle {handle} is stale, or belongs to no fork")
    return views


cdef View view_of(th_view handle):
    cdef Session session = playing()
    return session.view if handle == session.handle else fork_of(handle)[handle % MAX_PLAYERS]


cdef th_view fork(th_view handle, uint64_t seed) except? 0:
    cdef View view = view_of(handle)
    cdef Engine engine = fork_from_view(view, seed)
    cdef th_view first = new_handles()
    playing().forks[first] = [View(engine, slot) for slot in range(engine.world.player_count)]
    return first


cdef void step(th_view handle, int32_t ticks) except *:
    views = fork_of(handle)
    cdef View view = views[0]
    view.engine.advance(<long long>view.tick + ticks)
    for view in views:
        view.refresh(True)


cdef void release(th_view handle) except *:
    if in_turn:  # a bot's destructor may release forks, which by then are gone
        fork_of(handle)
        del playing().forks[handle & -MAX_PLAYERS]


include "native_parts/state.pxi"
include "native_parts/calls.pxi"

cdef th_api API
API.size, API.status, API.find, API.locate = sizeof(th_api), status, find, locate
API.measure, API.order, API.tell = measure, order, tell
API.fork, API.step, API.release = fork, step, release
