from core_ext.referee cimport BaseReferee
from core_ext.tuxanci.engine cimport Engine


cdef class Referee(BaseReferee):
    cdef Engine engine

    cdef int sample(self) except -1
    cdef int give_turns(self, long long until) except -1
