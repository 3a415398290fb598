cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.master_parts.builders cimport Builders
from tinyhold_bots.master_parts.recruitment cimport Recruitment
from tinyhold_bots.playbook.fighters cimport Fighters
from tinyhold_bots.playbook.profiles cimport Profile


cdef int PERIOD_TICKS, INSPECT_TICKS, HORIZON_TICKS, PAWN_SAVING_TICKS, SOLDIER_SAVING_TICKS
cdef int PRESSED_PAWNS, SAVING_POP
cdef int HALL_CREW
cdef double FARM_LEAD, HALL_IN_FORECAST, NEARLY_BUILT


@cython.final
cdef class Spending:
    cdef th.View view
    cdef Builders builders
    cdef Recruitment recruitment
    cdef dict prices, trained_at
    cdef int max_pop, housing, farm_ticks, hall_ticks, gold, wood, inspect_at, workers, most_halls
    cdef int enemies
    cdef Profile pawn
    cdef bint wants_castle, judges_pawns, was_pressed
    cdef double gold_needed, wood_needed

    @cython.locals(site=th.Entity, cap=int, pawn_count=int, grows=bint, is_unarmed=bint)
    @cython.locals(pawn_rate=double, soldier_rate=double, growth=double, castles=list, halls=list)
    cpdef spend(self, list pawns, bint is_pressed)

    cdef bint wants_pawn(self, int pawns) except -1
    cdef bint has_spare_pawn(self, int pawns, int spares) except -1
    cdef int count(self, str building) except -1

    @cython.locals(halls=int, room=int)
    cdef bint wants_hall(self, bint is_pressed) except -1

    @cython.locals(gold=double, wood=double, pawns=double, soldiers=double, spare=double)
    cdef void forecast(self, double pawn_rate, double soldier_rate, int cap)

    @cython.locals(gold=int, wood=int)
    cdef void expect(self, str building, double count)

    cdef bint afford(self, int gold, int wood) noexcept

    @cython.locals(building=th.Entity, unit=Profile, left=int)
    cdef bint train(self, list buildings) except -1

    @cython.locals(gold=int, wood=int)
    cdef void build(self, str what, list pawns, int crew)

    @cython.locals(gold=int, wood=int)
    cdef void expand(self, list pawns)
