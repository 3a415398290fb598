"""Messages between two processes. It is compiled because a bot's every turn passes through it."""
cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals, PyErr_SetFromErrno
from libc.errno cimport EINTR, EPIPE, errno
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memcpy, memmove
from posix.unistd cimport read, write

from core_ext.bell cimport AWAY, RUNG, listen, wait_for_ring, wake


cdef extern from "<poll.h>" nogil:
    enum: POLLIN
    struct pollfd:
        int fd
        short events, revents
    int poll(pollfd* descriptors, unsigned count, int milliseconds)

cdef enum:
    BUFFER_BYTES = 1 << 14

cdef struct Header:
    uint32_t kind, size


class TurnFailed(Exception):
    pass


cdef int check_call(Py_ssize_t result) except -1:
    """Raise the error of a failed system call. After a mere signal, the caller should retry."""
    if result == 0 or (result < 0 and errno == EPIPE):
        raise EOFError
    if result < 0 and errno != EINTR:
        PyErr_SetFromErrno(OSError)
    return PyErr_CheckSignals() if result < 0 else 0


@cython.final
cdef class Pipe:
    """Wraps two file descriptors that the caller owns. Raises EOFError if the other end is gone."""
    cdef int reader, writer
    cdef char buffer[BUFFER_BYTES]  # bytes that have been read but not yet returned
    cdef readonly Py_ssize_t buffered
    cdef bytearray partial  # the start of a message whose rest has not been read yet
    cdef Header header  # the header of that message
    cdef readonly int kind  # the kind of the last message received
    cdef uint8_t[::1] bells  # holding a view of their memory keeps it mapped
    cdef int32_t* own_bell  # both are NULL without `use_bells`
    cdef int32_t* their_bell

    def __cinit__(self, int reader, int writer):
        self.reader, self.writer = reader, writer

    def use_bells(self, uint8_t[::1] memory not None, uint32_t own, uint32_t theirs):
        """`own` and `theirs` say which words of the shared memory are the two ends' bells."""
        if max(own, theirs) >= len(memory) // sizeof(int32_t):
            raise ValueError("the shared memory has too few bells")
        self.bells = memory
        self.own_bell, self.their_bell = <int32_t*>&memory[0] + own, <int32_t*>&memory[0] + theirs

    def drop_bells(self):
        self.bells, self.own_bell, self.their_bell = None, NULL, NULL

    cpdef send(self, uint32_t kind, bytes payload=b""):
        cdef char[BUFFER_BYTES] start
        cdef Header header = Header(kind, len(payload))
        cdef Py_ssize_t first = min(len(payload), <Py_ssize_t>(BUFFER_BYTES - sizeof(Header)))
        if self.their_bell:
            wake(self.their_bell, AWAY)
        memcpy(start, &header, sizeof(Header))
        memcpy(start + sizeof(Header), <char*>payload, first)
        self.write_all(start, sizeof(Header) + first)
        self.write_all(<char*>payload + first, len(payload) - first)

    cpdef bytes receive(self, int milliseconds=-1):
        """The next message's payload, or None if no more of it arrives for `milliseconds`."""
        cdef bytes payload
        while (payload := self.take()) is None:
            if not self.read_more(milliseconds):
                return None
        return payload

    def exchange(self, uint32_t kind, bytes payload not None, int milliseconds):
        self.send(kind, payload)
        return self.receive(milliseconds)

    cpdef bint hand_over(self, uint32_t kind, bytes payload=b"") except -1:
        """Let the other end run, and wait. An empty message goes by bell if it can.

        Returns whether this end's bell was rung. If not, the caller must read its messages.
        """
        cdef bint was_rung
        if payload or not self.own_bell:
            self.send(kind, payload)
            return False
        listen(self.own_bell)
        with nogil:
            if not wake(self.their_bell, RUNG):
                with gil:
                    try:
                        self.send(kind)
                    except BaseException:
                        wake(self.own_bell, AWAY)
                        raise
            was_rung = wait_for_ring(self.own_bell)
        return was_rung

    def take_turns(self, uint32_t turn, uint32_t done, borrower, bot, dict peers not None):
        """Play the bot's turns, as `ViewBorrower` describes, while messages of kind `turn` arrive.

        Returns the payload of the first other message. If the bot raises an exception, it is
        wrapped in a `TurnFailed`.
        """
        cdef bytes payload
        cdef bint was_rung = False
        cdef int32_t following
        play, orders = borrower.play, borrower.orders
        while True:
            payload = b"" if was_rung else self.receive()
            if not was_rung and <uint32_t>self.kind != turn:
                return payload
            try:
                following = play(bot, payload)
            except BaseException as failure:
                raise TurnFailed(failure) from None
            if following < 0:
                was_rung = self.hand_over(done, orders())
                continue
            try:
                was_rung = (<Pipe?>peers[following]).hand_over(turn)
            except EOFError:  # that bot's process has died, which its parent reports to the engine
                was_rung = False

    cdef int write_all(self, const char* data, Py_ssize_t size) except -1:
        cdef Py_ssize_t written
        while size:
            with nogil:
                written = write(self.writer, data, size)
            check_call(written)
            data, size = data + max(written, 0), size - max(written, 0)
        return 0

    cdef bint read_more(self, int milliseconds) except -1:
        cdef pollfd waiting = pollfd(self.reader, POLLIN, 0)
        cdef Py_ssize_t count = 1
        with nogil:
            if milliseconds >= 0:
                count = poll(&waiting, 1, milliseconds)
                if count == 0:
                    return False
            if count > 0:
                count = read(self.reader, self.buffer + self.buffered, BUFFER_BYTES - self.buffered)
        check_call(count)
        self.buffered += max(count, 0)
        return True

    cdef bytes take(self):
        cdef Py_ssize_t start = 0, size
        cdef bytes piece
        if self.partial is None:
            if self.buffered < <Py_ssize_t>sizeof(Header):
                return None
            memcpy(&self.header, self.buffer, sizeof(Header))
            start, size = sizeof(Header), self.header.size
        else:
            size = self.header.size - len(self.partial)
        piece = PyBytes_FromStringAndSize(self.buffer + start, min(size, self.buffered - start))
        self.buffered -= start + len(piece)
        memmove(self.buffer, self.buffer + start + len(piece), self.buffered)
        if self.partial is None and len(piece) < size:
            self.partial = bytearray()
        if self.partial is not None:
            self.partial += piece
            if len(piece) < size:
                return None
            piece, self.partial = bytes(self.partial), None
        self.kind = self.header.kind
        return piece
