"""The game's own arena files: a zip that holds `arena.map`, or that file alone."""

import io
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from core_ext.tuxanci.layout import Layout, Pipe, Rectangle

MAP_NAME = "arena.map"
MAX_FILE_BYTES = 32 << 20
MAX_MAP_BYTES = 1 << 20
MAX_MEMBERS = 2000
NET_NAME = r"[A-Za-z0-9_][\w.-]{0,31}"
_ATTRIBUTE = re.compile(r"""(?<!\w)(\w{1,20})\s*=\s*(?:["'“”„]([^"'“”„]*)["'“”]|(\S+))""")


class ArenaFile(NamedTuple):
    layout: Layout
    net_name: str  # empty if the file gives none that fits in a datagram


def is_zip(content: bytes) -> bool:
    return content.startswith(b"PK")


def _map_in(content: bytes) -> bytes:
    if is_zip(content):
        import lzma
        import zipfile
        import zlib

        damage = (zipfile.BadZipFile, zlib.error, lzma.LZMAError)
        try:
            content = _unzipped(content)
        except (*damage, EOFError, OSError, RuntimeError, OverflowError) as error:
            raise ValueError(f"the zip cannot be read ({error})") from None
    if len(content) > MAX_MAP_BYTES:
        raise ValueError(f"its {MAP_NAME} has more than {MAX_MAP_BYTES:,} bytes")
    return content


def _unzipped(content: bytes) -> bytes:
    import zipfile  # not at the top, since it brings `threading`, which slows a bot's forks

    if content.count(b"PK\x01\x02") > MAX_MEMBERS:
        raise ValueError(f"the zip holds more than {MAX_MEMBERS:,} files")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        maps = [m for m in archive.infolist() if PurePosixPath(m.filename).name.lower() == MAP_NAME]
        if len(maps) != 1:
            raise ValueError(f"the zip must hold one {MAP_NAME}, not {len(maps)}")
        # Only with these two methods does zipfile limit how much it unpacks in one read.
        if maps[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("the zip must use the ordinary compression, deflate")
        with archive.open(maps[0]) as member:
            return member.read(MAX_MAP_BYTES + 1)


def zipped(content: bytes) -> bytes:
    """What a client downloads."""
    import zipfile

    if is_zip(content):
        return content
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MAP_NAME), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def parse(content: bytes) -> ArenaFile:
    """Raises ValueError with the cause."""
    text = _map_in(content).decode("utf-8-sig", errors="replace")  # titles are not used
    if "\0" in text:
        raise ValueError("it is not a zip, and not text in UTF-8")
    net_name, sizes = "", []
    boxes: dict[str, list[Rectangle]] = {"wall": [], "teleport": []}
    pipes: list[tuple[Rectangle, list[int]]] = []
    for number, line in enumerate(text.splitlines(), 1):
        word, rest = [*line.split(maxsplit=1), "", ""][:2]
        word = word.lower()
        try:
            if word == "netname" and re.fullmatch(NET_NAME, rest.strip(), re.ASCII):
                net_name = rest.strip()
            elif word == "arena" and "=" in rest:
                sizes.append(_numbers(rest, "w", "h"))
            elif word in (*boxes, "pipe"):
                box = Rectangle(*_numbers(rest, "x", "y", "w", "h"))
                if word == "pipe":
                    pipes.append((box, _numbers(rest, "position", "id", "id_out")))
                elif box.width and box.height:  # a box with no area is only a picture
                    boxes[word].append(box)
        except ValueError as error:
            raise ValueError(f"line {number}, {word}: {error}") from None
    if len(sizes) != 1:
        raise ValueError(f'it needs one line such as: arena w="800" h="600", and has {len(sizes)}')
    places = {pipe_id: place for place, (_, (_, pipe_id, _)) in reversed(list(enumerate(pipes)))}
    linked = tuple(Pipe(box, mouth, places.get(out, -1)) for box, (mouth, _, out) in pipes)
    width, height = sizes[0]
    layout = Layout(width, height, tuple(boxes["wall"]), tuple(boxes["teleport"]), linked)
    return ArenaFile(layout, net_name)


def _numbers(attributes: str, *keys: str) -> list[int]:
    given = [(key.lower(), quoted or bare) for key, quoted, bare in _ATTRIBUTE.findall(attributes)]
    numbers = []
    for key in keys:
        values = [value.strip() for other, value in given if other == key]
        if len(values) != 1:
            raise ValueError(f"{key} is {'given more than once' if values else 'missing'}")
        if not re.fullmatch(r"[+-]?[0-9]{1,9}", values[0]):
            raise ValueError(f"{key} must be a whole number, not {values[0][:20]!r}")
        numbers.append(int(values[0]))
    return numbers


def written(layout: Layout, net_name: str) -> bytes:
    """An `arena.map` for a layout. It names no pictures or music."""
    lines = [f"name {net_name}", f"netName {net_name}"]
    lines += [f'loadModule file="libmod{module}"' for module in ("Wall", "Teleport", "Pipe")]
    lines.append(f'arena background="none" w="{layout.width}" h="{layout.height}"')
    place = 'x="{}" y="{}" w="{}" h="{}" layer="0" image="none"'.format
    lines += [f'wall {place(*box)} img_x="{box.x}" img_y="{box.y}"' for box in layout.walls]
    lines += [f"teleport {place(*box)}" for box in layout.teleports]
    lines += [
        f'pipe {place(*pipe.box)} position="{pipe.mouth}" id="{index}" id_out="{pipe.exit}"'
        for index, pipe in enumerate(layout.pipes)
    ]
    return "\n".join([*lines, ""]).encode()
