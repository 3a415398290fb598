# Python reads a slot of `__slots__` several times faster than a `readonly` field of a Cython class.
from cpython.object cimport PyTypeObject


cdef extern from "structmember.h":
    enum: T_OBJECT_EX, READONLY
    ctypedef struct PyMemberDef:
        const char* name
        int type
        Py_ssize_t offset
        int flags
    object PyDescr_NewMember(PyTypeObject* owner, PyMemberDef* member)
    void PyType_Modified(PyTypeObject* owner)


cdef inline int expose_as_slot(
    PyMemberDef* member, const char* name, type owner, Py_ssize_t offset
) except -1:
    """Make the field at that offset a read-only attribute. `member` must outlive the class."""
    cdef PyTypeObject* cls = <PyTypeObject*>owner
    member.name, member.type, member.offset, member.flags = name, T_OBJECT_EX, offset, READONLY
    (<dict>cls.tp_dict)[name.decode("ascii")] = PyDescr_NewMember(cls, member)
    PyType_Modified(cls)
    return 0
