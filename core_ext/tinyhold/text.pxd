# These append text to a buffer, which the caller has made large enough, and return its new end.
from cpython.unicode cimport PyUnicode_AsUTF8
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy, strlen


cdef inline char* put(char* out, const char* text) noexcept nogil:
    memcpy(out, text, strlen(text))
    return out + strlen(text)


cdef inline char* put_number(char* out, const char* label, int32_t number) noexcept nogil:
    cdef uint32_t left = -<uint32_t>number if number < 0 else <uint32_t>number
    cdef uint32_t rest = left // 10
    cdef int32_t digits = 1, i
    out = put(put(out, label), "-") if number < 0 else put(out, label)
    while rest:
        digits += 1
        rest //= 10
    for i in range(digits - 1, -1, -1):
        out[i] = c"0" + left % 10
        left //= 10
    return out + digits


cdef inline char* put_word(char* out, const char* label, const char* word) noexcept nogil:
    return put(put(put(put(out, label), '"'), word), '"')


cdef inline char* put_flag(char* out, const char* label, bint flag) noexcept nogil:
    return put(put(out, label), "true") if flag else put(put(out, label), "false")


cdef inline int point_at(const char** words, tuple texts) except -1:
    # The pointers stay valid: they point into the strings themselves, which `names` keeps alive.
    for index, text in enumerate(texts):
        words[index] = PyUnicode_AsUTF8(text)
    return 0
