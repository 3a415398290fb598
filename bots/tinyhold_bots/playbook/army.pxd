cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.playbook.squad cimport Squad


cdef int MUSTER_TILES, ALARM_TILES, RECALL_TILES, TARGET_TICKS, STAGE_TILES, PATIENCE_TICKS


cdef class Army:
    cdef th.View view
    cdef readonly Squad guard, wave
    cdef th.Entity target
    cdef int newest_uid, retarget_at, grew_at
    cdef double whim, alarm_tiles
    cdef public object muster

    @cython.locals(unit=th.Entity)
    cpdef enlist(self)
    cpdef th.Entity intruder(self)
    cpdef bint defend(self) except -1
    cpdef launch(self, int size, int reinforcements)
    cdef th.Entity pick_target(self, place, prey)
    cpdef advance(self, prey=*)
    cpdef advance_together(self, prey=*)
    cpdef withdraw(self)
