cimport orchestrator.tinyhold as th


cdef int TILE, MELEE_RANGE


cdef class Profile:
    cdef readonly str name
    cdef readonly int index, max_hp, speed, radius, gold, wood, train_ticks, range, cooldown, aim
    cdef readonly bint is_armed, is_ranged, is_pawn, is_tower, is_soldier
    cdef double damage[6]
