"""Converts commands from and to the protocol's JSON objects (section 7)."""
from core_ext.tinyhold.commands cimport (
    ACCEPTED,
    ATTACK_MOVE,
    BAD_SHAPE,
    BUILD,
    CANCEL_TRAIN,
    FOREIGN_SLOT,
    KIND_COUNT,
    MOVE,
    RETURN_RESOURCES,
    TRAIN,
    UNKNOWN_KIND,
    has_building,
    has_place,
    has_target,
    has_units,
)
from core_ext.tinyhold.rules cimport TYPE_COUNT
from core_ext.tinyhold.state cimport NEVER, NOBODY
from core_ext.tinyhold.text cimport point_at, put, put_flag, put_number, put_word

from core_ext.tinyhold.names import COMMAND_FIELDS, COMMAND_NAMES, TYPE_NAMES

cdef const char* KINDS[KIND_COUNT]
cdef const char* TYPES[TYPE_COUNT]

point_at(KINDS, COMMAND_NAMES)
point_at(TYPES, TYPE_NAMES)


cdef int read_whole(value, int32_t* number) except -1:
    """Returns 1 if the value is a whole number, even as 3.0. A huge one is read as NEVER."""
    if type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is not int:
        return 0
    number[0] = value if -NEVER < value < NEVER else NEVER
    return 1


cdef int read_place(value, str x, str y, Command* command) except -1:
    return (
        isinstance(value, dict)
        and read_whole(value.get(x), &command.x)
        and read_whole(value.get(y), &command.y)
    )


cdef int read_units(value, Command* command) except -1:
    cdef int32_t i
    if type(value) is not list or len(value) > MAX_GROUP:
        return 0
    command.unit_count = len(value)
    for i in range(command.unit_count):
        if not read_whole(value[i], &command.units[i]):
            return 0
    return 1


cdef int read_field(str field, message, Command* command) except -1:
    value = message.get("to" if field == "point" else field)
    if field == "units":
        return read_units(value, command)
    if field == "point":
        return read_place(value, "x", "y", command)
    if field == "to" or field == "at":
        return read_place(value, "tx", "ty", command)
    if field == "index":
        return read_whole(value, &command.detail)
    if field == "sweep":
        command.detail = value is True
        return type(value) is bool
    if field == "what":
        command.detail = TYPE_NAMES.index(value) if value in TYPE_NAMES else NOBODY
        return 1
    if value is None and command.kind == RETURN_RESOURCES:
        command.subject = NOBODY
        return 1
    if not read_whole(value, &command.subject):
        return 0
    if command.subject == NOBODY:
        command.subject = NEVER  # -1 must be refused as an unknown id, not read as "no target"
    return 1


cdef int parse_command(message, int32_t slot, Command* command) except -1:
    """Fill `command` from the message. Returns ACCEPTED, or the Refusal that says what is wrong."""
    cdef int32_t player = slot
    if not isinstance(message, dict) or not isinstance(message.get("kind"), str):
        return BAD_SHAPE
    if message["kind"] not in COMMAND_FIELDS:
        return UNKNOWN_KIND
    command.kind = COMMAND_NAMES.index(message["kind"])
    command.subject = command.detail = command.x = command.y = command.unit_count = 0
    for field in COMMAND_FIELDS[message["kind"]]:
        if not read_field(field, message, command):
            return BAD_SHAPE
    if not read_whole(message.get("player", slot), &player):
        return BAD_SHAPE
    return ACCEPTED if player == slot else FOREIGN_SLOT


cdef char* put_command(char* out, const Command* command) noexcept nogil:
    """The fields come in the order of `COMMAND_FIELDS`."""
    cdef int32_t kind = command.kind, i
    out = put_word(out, '{"kind":', KINDS[kind])
    if has_units(kind):
        out = put(out, ',"units":[')
        for i in range(command.unit_count):
            out = put_number(out if i == 0 else put(out, ","), "", command.units[i])
        out = put(out, "]")
    if has_building(kind):
        out = put_number(out, ',"building":', command.subject)
    elif has_target(kind) and command.subject != NOBODY:
        out = put_number(out, ',"target":', command.subject)
    if kind == BUILD or kind == TRAIN:
        what = TYPES[command.detail] if 0 <= command.detail < TYPE_COUNT else <const char*>"unknown"
        out = put_word(out, ',"what":', what)
    if kind == MOVE:
        out = put(put_number(put_number(out, ',"to":{"x":', command.x), ',"y":', command.y), "}")
    elif has_place(kind):
        out = put(out, ',"at":') if kind == BUILD else put(out, ',"to":')
        out = put(put_number(put_number(out, '{"tx":', command.x), ',"ty":', command.y), "}")
    if kind == ATTACK_MOVE:
        out = put_flag(out, ',"sweep":', command.detail != 0)
    elif kind == CANCEL_TRAIN:
        out = put_number(out, ',"index":', command.detail)
    return put(out, "}")


cdef bytes command_text(const Command* command):
    cdef char[MAX_COMMAND_TEXT] text
    return text[:put_command(text, command) - <char*>text]
