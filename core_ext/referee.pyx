"""What the referees of all games share: they call the bots and time them."""
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.time cimport PyTime_PerfCounterRaw

from array import array

cdef enum:
    WATCH_SLOT = 0
    WATCH_CALLS = 1


cdef class BaseReferee:
    def __cinit__(self):
        self.bots, self.views, self.failures = [], (), {}
        self.timeline, self.sampled_at = array("i"), -1

    def __dealloc__(self):
        PyBuffer_Release(self.watch)

    cdef int seat(self, list bots, tuple views, watch) except -1:
        """Give each bot its view.

        `watch` is two int64 words, by which a worker can tell that the game has not hung:
        the slot whose bot is running, or -1, and the number of calls so far.
        """
        if len(bots) != len(views) or len(bots) > MAX_SEATS:
            raise ValueError(f"a game of {len(views)} cannot seat {len(bots)} bots")
        PyObject_GetBuffer(bytearray(16) if watch is None else watch, self.watch, PyBUF_WRITABLE)
        if self.watch[0].len < 16:
            raise ValueError("a watch has two int64 words")
        self.bots, self.views = bots, views
        return 0

    def think_seconds(self, int32_t slot):
        if not 0 <= slot < len(self.bots):
            raise ValueError(f"a game of {len(self.bots)} has no slot {slot}")
        return self.think_nanoseconds[slot] / 1e9

    cdef int call_bot(self, int32_t slot) except -1:
        cdef int64_t* watch = <int64_t*>self.watch[0].buf
        bot, view = self.bots[slot], self.views[slot]
        watch[WATCH_SLOT] = slot
        watch[WATCH_CALLS] += 1
        cdef int64_t began = PyTime_PerfCounterRaw()
        try:
            if not self.started >> slot & 1:
                self.started |= 1U << slot
                bot.on_start(view)
            bot.on_turn(view)
            self.after_turn(slot)
        except KeyboardInterrupt:
            raise
        except BaseException as failure:
            self.failures[slot] = failure
        self.think_nanoseconds[slot] += PyTime_PerfCounterRaw() - began
        watch[WATCH_SLOT] = -1
        return 0

    cdef int after_turn(self, int32_t slot) except -1:
        """A hook for subclasses. An exception raised here counts as the bot's failure."""
        return 0


cdef object as_python(value):
    """Convert a NumPy scalar or array to the plain Python value, and leave other values alone."""
    if isinstance(value, (int, float)):
        return value
    return value.tolist() if hasattr(value, "tolist") else value
