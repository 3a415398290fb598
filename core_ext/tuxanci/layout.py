"""An arena as plain data, in pixels."""

from typing import NamedTuple


class Rectangle(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Pipe(NamedTuple):
    box: Rectangle
    mouth: int  # the direction in which shots leave it
    exit: int  # the index of the pipe that a shot comes out of, or -1


class Layout(NamedTuple):
    width: int
    height: int
    walls: tuple[Rectangle, ...] = ()
    teleports: tuple[Rectangle, ...] = ()
    pipes: tuple[Pipe, ...] = ()
