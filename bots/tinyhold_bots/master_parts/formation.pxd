cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.master_parts.cover cimport Cover
from tinyhold_bots.master_parts.ground cimport Ground
from tinyhold_bots.playbook.fighters cimport Fighter
from tinyhold_bots.playbook.footwork cimport Footwork
from tinyhold_bots.playbook.force cimport Group
from tinyhold_bots.playbook.micro cimport Micro


cdef int TILE, CHARGE_TICKS, FEWEST
cdef double FAR, CONTACT_GAP
cdef double SETTLED


@cython.final
cdef class Formation:
    cdef th.View view
    cdef readonly Micro micro
    cdef readonly Cover cover
    cdef Footwork footwork
    cdef Ground ground
    cdef readonly list lines
    cdef list foes
    cdef double x, y, along_x, along_y
    cdef bint is_coming, is_bold
    cdef int stations_at, facing_since

    @cython.locals(group=Group)
    cdef void dissolve(self)

    @cython.locals(fighter=Fighter)
    cdef void release(self, Group group, int ticks)

    @cython.locals(i=int)
    cdef void watch(self)

    @cython.locals(foe=Fighter, fighter=Fighter, limit=double, delay=int)
    cdef bint is_in_contact(self, Group group) except -1

    @cython.locals(lead=Fighter, fighter=Fighter, reach=double, x=double, y=double)
    cdef bint face(self, Group group, tuple place, bint attacks) except -1

    @cython.locals(each=Fighter, now=double, wanted=double)
    cdef double next_distance(self, Group group, double reach, held) except? -1

    @cython.locals(foe=Fighter, least=double, squared=double, apart=double, closing=double)
    cdef bint find_foes(self, Group group, double limit) except -1

    @cython.locals(each=Fighter, fighter=Fighter, count=int, i=int, x=int, y=int)
    cdef void line_up(self, Group group, double distance, double reach)

    cdef double aside(self, double x, double y) noexcept
