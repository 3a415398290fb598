"""Random arenas of one screen. Each is symmetric under a half turn, and has no closed-off area."""
from libc.stdint cimport int32_t, uint64_t

from core_ext.rng cimport random_between, scramble
from core_ext.tuxanci.rules cimport (
    DOWN,
    RIGHT,
    SCREEN_HEIGHT,
    SCREEN_WIDTH,
    Box,
    opposite,
    overlap,
)

from core_ext.tuxanci.layout import Layout, Pipe, Rectangle

cdef enum:
    GAP = 60  # between any two blocks, and between a free-standing one and the edge
    TRIES = 60
    MAX_BOXES = 32
    PAD = 58
    PIPE_WIDTH = 50
    PIPE_LENGTH = 80


cdef class Plan:
    cdef uint64_t random
    cdef Box boxes[MAX_BOXES]
    cdef int32_t count

    cdef int32_t between(self, int32_t low, int32_t high) noexcept:
        return random_between(&self.random, low, high)

    cdef list add_pair(self, Box box):
        """Add and return the box and its rotated twin, or nothing if either is near another box."""
        cdef Box twin = Box(
            SCREEN_WIDTH - box.x - box.width, SCREEN_HEIGHT - box.y - box.height,
            box.width, box.height,
        )
        cdef Box around = Box(box.x - GAP, box.y - GAP, box.width + 2 * GAP, box.height + 2 * GAP)
        cdef int32_t index
        self.boxes[self.count], self.boxes[self.count + 1] = twin, box
        for index in range(self.count + 1):
            if overlap(around, self.boxes[index]):
                return []
        self.count += 2
        return [
            Rectangle(box.x, box.y, box.width, box.height),
            Rectangle(twin.x, twin.y, box.width, box.height),
        ]

    cdef list scatter_pair(self, int32_t width, int32_t height):
        cdef int32_t x, y
        for _ in range(TRIES):
            x = self.between(GAP, SCREEN_WIDTH - GAP - width)
            y = self.between(GAP, SCREEN_HEIGHT - GAP - height)
            pair = self.add_pair(Box(x, y, width, height))
            if pair:
                return pair
        return []

    cdef tuple pipes(self):
        """One pipe at each edge, far from the corners. Each leads to a neighbouring edge's."""
        left, right = self.add_pair(Box(0, self.between(170, 380), PIPE_LENGTH, PIPE_WIDTH))
        top, bottom = self.add_pair(Box(self.between(170, 580), 0, PIPE_WIDTH, PIPE_LENGTH))
        return (
            Pipe(left, RIGHT, 2), Pipe(right, opposite(RIGHT), 3),
            Pipe(top, DOWN, 0), Pipe(bottom, opposite(DOWN), 1),
        )


def generate(uint64_t seed, bint with_devices):
    cdef Plan plan = Plan()
    plan.random = scramble(seed + with_devices)
    pipes, teleports, walls = (), [], []
    if with_devices:
        pipes = plan.pipes()
        while not teleports:
            teleports = plan.scatter_pair(PAD, PAD)
    cdef int32_t length, thickness
    for _ in range(plan.between(3, 6)):
        length, thickness = plan.between(70, 200), plan.between(20, 60)
        if plan.between(0, 1):
            length, thickness = thickness, length
        walls += plan.scatter_pair(length, thickness)
    return Layout(SCREEN_WIDTH, SCREEN_HEIGHT, tuple(walls), tuple(teleports), pipes)
