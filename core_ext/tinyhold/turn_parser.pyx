# distutils: define_macros=CYTHON_LIMITED_API=1 Py_LIMITED_API=0x030A0000
"""Parses `turn` messages as `json.loads` does, but does not parse an unchanged resource again.

This module is loaded into outside bots. It therefore imports nothing of the arena's, and uses the
stable ABI, so that any CPython from 3.10 on can load it.

A dictionary that a bot has had is handed out again only if nothing refers to it or to a part of it
any more, and if it still has the very same keys and values, in the same order.
"""
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF, Py_XDECREF
from libc.stdint cimport uint64_t
from libc.string cimport memcmp, memcpy, memmove

import re
import sys


cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(PyObject* thing)
    bint PyDict_CheckExact(PyObject* thing)
    bint PyDict_Next(PyObject* mapping, Py_ssize_t* position, PyObject** key, PyObject** value)
    int PyList_Append(object items, PyObject* item) except -1
    const char* PyUnicode_AsUTF8AndSize(object text, Py_ssize_t* size) except NULL


cdef enum:
    SPARES = 3  # one for this turn, one for the last, and one for a bot that compares those two
    PARTS = 5  # the dictionaries of a resource: itself, `pos`, `tile`, `origin` and `size`

cdef struct Spare:  # a copy of a resource that has been handed out
    PyObject* parts[PARTS]  # the first is owned
    uint64_t tags[PARTS]

# Until Python 3.13, a dictionary has a tag that changes whenever it does (PEP 509). Comparing tags
# is five times faster than comparing contents.
cdef struct TaggedDict:
    Py_ssize_t references
    void* type
    Py_ssize_t length
    uint64_t tag

HAS_TAGS = sys.version_info < (3, 14)

cdef object HEAD = re.compile(
    r'\{"type":"turn","seq":\d+,"gameId":"\w+","turn":\d+,"tick":\d+,'
    r'"snapshot":\{"tick":\d+,"turn":\d+,"players":\[[^][]*\],"entities":\['
)
# An object whose values are whole numbers, words, or objects of whole numbers; and then a comma.
cdef object RESOURCE = re.compile(
    r'\{"id":(\d+),"uid":\d+,"kind":"resource"'
    r'(?:,"\w+":(?:-?\d+|"\w+"|\{"\w+":\d+(?:,"\w+":\d+)*\}))*\},'
)


cdef inline uint64_t tag_of(PyObject* dictionary) noexcept:
    return (<TaggedDict*>dictionary).tag


cdef PyObject** write_contents(dict source, PyObject** out) noexcept:
    """Write each key and value, then NULL. A dictionary is written as NULL and its own contents."""
    cdef Py_ssize_t position = 0
    while PyDict_Next(<PyObject*>source, &position, &out[0], &out[1]):
        if PyDict_CheckExact(out[1]):
            inner, out[1] = <dict>out[1], NULL
            out = write_contents(inner, out + 2)
        else:
            out += 2
    out[0] = NULL
    return out + 1


cdef PyObject** check_contents(PyObject* spare, PyObject** contents) noexcept:
    """The end of `contents`; NULL if the dictionary differs from them, or has another holder."""
    cdef Py_ssize_t position = 0
    cdef PyObject* key
    cdef PyObject* value
    if Py_REFCNT(spare) != 1 or not PyDict_CheckExact(spare):
        return NULL
    while PyDict_Next(spare, &position, &key, &value):
        if key != contents[0]:
            return NULL
        if contents[1] == NULL:
            contents = check_contents(value, contents + 2)
        else:
            contents = contents + 2 if value == contents[1] else NULL
        if contents == NULL:
            return NULL
    return contents + 1 if contents[0] == NULL else NULL


cdef dict with_shared_words(dict source, dict words):
    """Equal texts become one object, which keeps the bot's lookups in the CPU cache."""
    cdef dict result = {}
    for key, value in source.items():
        if type(value) is dict:
            value = with_shared_words(value, words)
        elif type(value) is str:
            value = words.setdefault(value, value)
        result[words.setdefault(key, key)] = value
    return result


cdef class Resource:
    cdef Py_ssize_t size  # of `text`
    cdef char* text  # its JSON and the comma that follows; it lies behind `contents`
    cdef int spare_count, part_count
    cdef Spare spares[SPARES]  # the oldest first
    cdef PyObject** contents  # borrowed from `original`
    cdef dict original  # never handed out
    cdef list nested  # the keys whose values are dictionaries

    def __cinit__(self, dict original not None, bytes text not None):
        self.original, self.size = original, len(text)
        self.nested = [key for key, value in original.items() if type(value) is dict]
        self.part_count = 1 + len(self.nested)
        if self.part_count > PARTS:
            raise ValueError("this is no resource of the arena's")
        cdef Py_ssize_t count = 2 * len(original) + 1
        for key in self.nested:
            count += 2 * len(original[key]) + 1
        self.contents = <PyObject**>PyMem_Malloc(count * sizeof(PyObject*) + self.size)
        if self.contents == NULL:
            raise MemoryError
        self.text = <char*>write_contents(original, self.contents)
        memcpy(self.text, <char*>text, self.size)

    def __dealloc__(self):
        for index in range(self.spare_count):
            Py_XDECREF(self.spares[index].parts[0])
        PyMem_Free(self.contents)

    cdef bint starts(self, const char* text, Py_ssize_t size) noexcept:
        return self.size <= size and not memcmp(self.text, text, self.size)

    cdef bint is_like_new(self, const Spare* spare, bint has_tags) noexcept:
        cdef int part
        if not has_tags:
            return check_contents(spare.parts[0], self.contents) != NULL
        # The whole comes first: only while it is unchanged does it keep its parts alive.
        for part in range(self.part_count):
            if Py_REFCNT(spare.parts[part]) != 1 or tag_of(spare.parts[part]) != spare.tags[part]:
                return False
        return True

    cdef int hand_out(self, list entities, bint has_tags) except -1:
        cdef int index
        cdef Spare spare
        for index in range(self.spare_count):
            if self.is_like_new(&self.spares[index], has_tags):
                return PyList_Append(entities, self.spares[index].parts[0])
        copy = self.original.copy()
        spare.parts[0] = <PyObject*>copy
        for index, key in enumerate(self.nested):
            copy[key] = part = (<dict>copy[key]).copy()
            spare.parts[index + 1] = <PyObject*>part
        for index in range(self.part_count):
            spare.tags[index] = tag_of(spare.parts[index]) if has_tags else 0
        if self.spare_count == SPARES:
            Py_XDECREF(self.spares[0].parts[0])
            memmove(self.spares, self.spares + 1, (SPARES - 1) * sizeof(Spare))
            self.spare_count -= 1
        Py_INCREF(copy)
        self.spares[self.spare_count] = spare
        self.spare_count += 1
        return PyList_Append(entities, spare.parts[0])


cdef class TurnParser:
    """`decode` is the ordinary parser. Only one call of `parse` may run at a time."""
    cdef object decode
    cdef list resources  # those of the last turn
    cdef list ids  # theirs
    cdef dict words

    def __cinit__(self, decode):
        self.decode, self.resources, self.ids, self.words = decode, [], [], {}

    def parse(self, str text not None):
        """None unless the text is valid JSON, and a `turn` as the arena writes it."""
        head = HEAD.match(text)
        if not (head and text.isascii() and text.endswith("}]}}")):
            return None
        entities = []
        try:
            message = self.decode(head[0] + "]}}")
            end = self.read_resources(text, head.end(), entities)
            entities += self.decode("[" + text[end:len(text) - 2])
        except (ValueError, RecursionError):
            return None
        message["snapshot"]["entities"] = entities
        return message

    cdef Py_ssize_t read_resources(self, str text, Py_ssize_t at, list entities) except -1:
        """Append the resources that the text has from `at` on. Returns where they end."""
        cdef Py_ssize_t size, index = 0
        cdef const char* data = PyUnicode_AsUTF8AndSize(text, &size)
        cdef list known = self.resources, ids = self.ids
        cdef bint has_tags = HAS_TAGS
        cdef Resource resource
        while True:
            resource = <Resource>known[index] if index < len(known) else None
            if resource is None or not resource.starts(data + at, size - at):
                if not (found := RESOURCE.match(text, at)):
                    break
                original = with_shared_words(self.decode(found[0].removesuffix(",")), self.words)
                resource, number = Resource(original, found[0].encode()), int(found[1])
                # It replaces any with the same id, and those with lower ids are gone.
                end = index
                while end < len(ids) and ids[end] <= number:
                    end += 1
                known[index:end], ids[index:end] = [resource], [number]
            resource.hand_out(entities, has_tags)
            at += resource.size
            index += 1
        del known[index:], ids[index:]
        return at
