cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.playbook.fighters cimport Fighter
from tinyhold_bots.playbook.profiles cimport Profile


cdef int TILE, GROUP_TILES, TYPE_COUNT
cdef double RANGE_BONUS, MERGE_SHARE, SURE, TINY


@cython.final
cdef class Force:
    cdef list profiles
    cdef double counts[6]
    cdef double hp[6]
    cdef readonly double size

    @cython.locals(i=int)
    cpdef clear(self)

    cpdef add(self, Profile profile, double count, double hp)

    @cython.locals(fighter=Fighter, limit=double)
    cpdef add_near(self, list fighters, double x, double y, double tiles)

    cpdef bint has_only(self, Profile profile) except -1

    @cython.locals(profile=Profile, victim=Profile, i=int, j=int)
    @cython.locals(rate=double, blows=double, share=double, count=double)
    cdef double kill_rate(self, Force other)

    @cython.locals(ratio=double)
    cpdef double odds(self, Force other) except -1


@cython.final
cdef class Group:
    cdef list members
    cdef th.Entity lead
    cdef double x, y


@cython.locals(group=Group, other=Group, dx=double, dy=double, share=double)
cdef list merged(list groups, double limit)


@cython.locals(fighter=Fighter, group=Group, largest=Group, squared=double, least=double)
@cython.locals(limit=double)
cpdef list groups_of(list fighters)
