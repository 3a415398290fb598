from libc.stdint cimport int32_t, uint64_t

from core_ext.tinyhold.state cimport World


cdef int allocate_world(World* w) except -1
cdef int copy_world(World* copy, const World* original) except -1
cdef size_t block_bytes(const World* w) noexcept nogil
cdef size_t used_bytes(const World* w) noexcept nogil
cdef void move_block(World* w, uint64_t* words, bint with_content) noexcept
cdef void copy_fields(World* w, const World* original) noexcept
cdef int ensure_caches(World* w) except -1
cdef void drop_caches(World* w) noexcept nogil
cdef void free_world(World* w) noexcept
cdef void use_places_up_to(World* w, int32_t index) noexcept nogil
cdef uint64_t hash_world(const World* w) noexcept nogil
