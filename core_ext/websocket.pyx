"""A WebSocket client's frames (RFC 6455). A turn has too little time for a general library."""
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free
from libc.errno cimport EAGAIN, EINTR, errno
from libc.math cimport ceil
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy
from posix.unistd cimport read, write

from core_ext.buffer cimport Buffer, room_in

import os


cdef extern from "<poll.h>" nogil:
    enum: POLLIN, POLLOUT
    struct pollfd:
        int fd
        short events, revents
    int poll(pollfd* descriptors, unsigned count, int milliseconds)

cdef enum:
    CONTINUATION = 0
    TEXT = 1
    BINARY = 2
    CLOSE = 8
    PING = 9
    PONG = 10
    FINAL = 0x80
    MASKED = 0x80
    MAX_HEADER_BYTES = 14
    MAX_CONTROL_BYTES = 125
    FRAGMENT_BYTES = 1 << 16  # so that masking a large message fits the processor's cache
    READ_BYTES = 1 << 16
    MOST_BYTES = 16 << 20

MAX_READ_BYTES = MOST_BYTES  # in one message; beyond this, the bot forfeits

cdef uint32_t MASK = int.from_bytes(os.urandom(4))  # one will do, since no proxy lies on the way


class BotFailure(Exception):
    """The text completes "The bot ..."."""


class Closed(BotFailure):
    """The connection was closed. The real game reconnects after that, and so does the arena."""


cdef object broken(str how):
    return BotFailure(f"broke the WebSocket protocol: {how}")


cdef void apply_mask(char* data, Py_ssize_t size) noexcept nogil:
    cdef uint64_t word, mask = <uint64_t>MASK << 32 | MASK
    cdef Py_ssize_t i
    for i in range(size // 8):
        memcpy(&word, data + 8 * i, 8)
        word ^= mask
        memcpy(data + 8 * i, &word, 8)
    for i in range(size - size % 8, size):
        data[i] ^= (<char*>&mask)[i % 8]


cdef class Channel:
    """It uses a non-blocking file descriptor that the caller owns, and never waits to write.

    What is sent leaves with the next `flush` or `exchange`, so that the bot wakes once for all of
    it. A subclass supplies the handshake, and obeys the control frames.
    """
    cdef Buffer outgoing, incoming
    cdef bytearray fragments  # of the message that has begun, if any
    cdef int fragments_kind
    cdef bint owes_acknowledgement
    cdef public int descriptor
    cdef public bint is_open  # the handshake is done, and nobody has closed it
    cdef public object failure  # None, or what every `exchange` from now on raises

    def __init__(self, int descriptor):
        self.descriptor = descriptor

    def __dealloc__(self):
        PyMem_Free(self.outgoing.data)
        PyMem_Free(self.incoming.data)

    @property
    def backlog(self):
        """The bytes that the other end has not taken yet."""
        return self.outgoing.end - self.outgoing.start

    def shake_hands(self, bytes data):
        """Gets all that arrives until it sets `is_open`. Returns what follows the handshake."""
        raise NotImplementedError

    def obey(self, int kind, bytes payload):
        """Gets each control frame."""
        raise NotImplementedError

    def acknowledge(self):
        """Called before a wait, if something has been read and nothing written since."""

    def send_raw(self, bytes data not None):
        memcpy(room_in(&self.outgoing, len(data)), <char*>data, len(data))
        self.outgoing.end += len(data)

    def send_frame(self, int kind, bytes payload not None):
        self.add_frame(FINAL | kind, [payload], 0, 1, len(payload))

    def send(self, list pieces not None):
        """Send one text message. A large one goes in fragments, each as soon as it is ready."""
        cdef Py_ssize_t first = 0, size = 0, end
        cdef int kind = TEXT
        for end in range(1, len(pieces) + 1):
            size += len(<bytes?>pieces[end - 1])
            if end == len(pieces):
                self.add_frame(FINAL | kind, pieces, first, end, size)
            elif size >= FRAGMENT_BYTES:
                self.add_frame(kind, pieces, first, end, size)
                self.write_outgoing()
                first, size, kind = end, 0, CONTINUATION

    def flush(self):
        self.write_outgoing()

    def exchange(self, double seconds):
        """Wait at most that long. Returns the messages that came, with None for a binary one."""
        cdef Py_ssize_t count
        if self.failure is not None:
            raise self.failure
        self.write_outgoing()
        if self.owes_acknowledgement:
            self.owes_acknowledgement = False
            self.acknowledge()
        if not self.wait(seconds):
            return []
        self.write_outgoing()
        count = read(self.descriptor, room_in(&self.incoming, READ_BYTES), READ_BYTES)
        if count < 0 and errno in (EAGAIN, EINTR):
            return []
        if count <= 0:
            raise Closed("closed the connection")
        self.owes_acknowledgement = True
        if not self.is_open:
            count = self.skip_handshake(self.incoming.data + self.incoming.end, count)
        self.incoming.end += count
        return self.take_messages()

    cdef int add_frame(
        self, uint8_t first_byte, list pieces, Py_ssize_t first, Py_ssize_t end, Py_ssize_t size
    ) except -1:
        if not self.is_open:  # the next `exchange` reports why
            return 0
        cdef char* header = room_in(&self.outgoing, MAX_HEADER_BYTES + size)
        cdef int i, size_bytes = 0 if size < 126 else 2 if size < 1 << 16 else 8
        cdef char* out = header + 2 + size_bytes + sizeof(MASK)
        cdef bytes piece
        header[0] = <char>first_byte
        header[1] = <char>(MASKED | (size if size < 126 else 126 if size_bytes == 2 else 127))
        for i in range(size_bytes):
            header[1 + size_bytes - i] = <char>(<uint64_t>size >> 8 * i)
        memcpy(header + 2 + size_bytes, &MASK, sizeof(MASK))
        while first < end:
            piece, first = <bytes>pieces[first], first + 1
            memcpy(out, <char*>piece, len(piece))
            out += len(piece)
        apply_mask(out - size, size)
        self.outgoing.end += out - header
        return 0

    cdef void write_outgoing(self) noexcept:
        cdef Buffer* out = &self.outgoing
        cdef Py_ssize_t written
        while out.start < out.end:
            written = write(self.descriptor, out.data + out.start, out.end - out.start)
            if written < 0:  # it is full, or the next read reports a disconnection
                return
            out.start += written
            self.owes_acknowledgement = False  # that went with the data

    cdef bint wait(self, double seconds) except -1:
        cdef short events = POLLIN | (POLLOUT if self.outgoing.start < self.outgoing.end else 0)
        cdef pollfd waiting = pollfd(self.descriptor, events, 0)
        cdef int ready
        with nogil:
            ready = poll(&waiting, 1, <int>ceil(1000 * max(0.0, min(seconds, 3600.0))))
        if ready < 0:
            PyErr_CheckSignals()
        return ready > 0

    cdef Py_ssize_t skip_handshake(self, char* data, Py_ssize_t count) except -1:
        """Leave only the frames in `data`, and return their size."""
        cdef bytes rest = <bytes?>self.shake_hands(data[:count])
        count = min(count, len(rest))
        memcpy(data, <char*>rest, count)
        return count

    cdef list take_messages(self):
        cdef Buffer* held = &self.incoming
        cdef const uint8_t* frame
        cdef uint64_t size
        cdef int i, header
        cdef list messages = []
        while held.end - held.start > 1 and self.failure is None:
            frame = <uint8_t*>held.data + held.start
            if frame[1] & MASKED:
                raise broken("it masked a frame")
            header = 2 if frame[1] < 126 else 4 if frame[1] == 126 else 10
            if held.end - held.start < header:
                break
            size = frame[1] if header == 2 else 0
            for i in range(2, header):
                size = size << 8 | frame[i]
            if size > <uint64_t>(MOST_BYTES - (len(self.fragments) if self.fragments_kind else 0)):
                raise BotFailure(f"sent a message of more than {MOST_BYTES >> 20} MB")
            if held.end - held.start < header + <Py_ssize_t>size:
                break
            held.start += header + size
            self.take_frame(frame[0], (<char*>frame + header)[:size], messages)
        return messages

    cdef int take_frame(self, uint8_t first_byte, bytes payload, list messages) except -1:
        cdef int kind = first_byte & ~FINAL
        if first_byte == FINAL | TEXT and not self.fragments_kind:
            messages.append(payload)
        elif kind in (CLOSE, PING, PONG):
            if not first_byte & FINAL or len(payload) > MAX_CONTROL_BYTES:
                raise broken("a control frame was fragmented or too long")
            self.obey(kind, payload)
        elif kind not in (CONTINUATION, TEXT, BINARY):
            raise broken("a frame had a reserved bit or opcode")
        elif (kind == CONTINUATION) != (self.fragments_kind != 0):
            raise broken("its fragments were out of order")
        else:
            if kind != CONTINUATION:
                self.fragments_kind, self.fragments = kind, bytearray()
            self.fragments += payload
            if first_byte & FINAL:
                messages.append(bytes(self.fragments) if self.fragments_kind == TEXT else None)
                self.fragments_kind, self.fragments = 0, None
        return 0
