"""Rust's declarations of the constants and structures in tinyhold.h."""

import re

_HEAD = "// The types of the arena's C interface, made from tinyhold.h.\n"
_DERIVED = "#[derive(Clone, Copy, Debug, PartialEq)]"
_NAMES = {"double": "f64", "char": "c_char", "bool": "bool", "th_place": "RawPlace"}


def rust_declarations(header: str) -> str:
    code = re.sub(r"//.*|/\*.*?\*/", "", header)
    enums = re.findall(r"typedef (\w+) (\w+);\s*enum \{([^}]*)\};", code)
    structs = re.findall(r"typedef struct \{([^}(]*)\} (\w+);", code)
    return "\n".join([_HEAD, *(_enum(*one) for one in enums), *(_struct(*one) for one in structs)])


def _enum(number: str, name: str, body: str) -> str:
    number, name, words = _type(number), _type(name), re.findall(r"TH_([^,]*\w)", body)
    if "=" in body:  # flags, which a Rust enum could not join
        flags = (word.replace("TH_", "").replace(" =", f": {name} =") for word in words)
        return f"pub type {name} = {number};\n" + "".join(f"pub const {flag};\n" for flag in flags)
    variants = "".join(f"    {word.title().replace('_', '')},\n" for word in words)
    return f"#[repr({number})]\n{_DERIVED}\npub enum {name} {{\n{variants}}}\n"


def _struct(body: str, name: str) -> str:
    fields = ""
    for kind, pointer, names in re.findall(r"(?:const )?(\w+) (\*?)([^;]+);", body):
        one = f"*const {_type(kind)}" if pointer else _type(kind)
        for field, length in re.findall(r"(\w+)(?:\[(\d+)\])?", names):
            whole = f"[{one}; {length}]" if length else one
            fields += f"    pub {'kind' if field == 'type' else field}: {whole},\n"
    return f"#[repr(C)]\n{_DERIVED}\npub struct {_type(name)} {{\n{fields}}}\n"


def _type(name: str) -> str:
    if whole_number := re.fullmatch(r"(u?)int(\d+)_t", name):
        return (whole_number[1] or "i") + whole_number[2]
    return _NAMES.get(name) or name.removeprefix("th_").title()
