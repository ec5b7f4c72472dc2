"""Worlds' own pictures, one module each. A world names its module as `drawn`.

A module has all that `Picture` lists. Where it has nothing to offer, the world is drawn as its map
or its table, as it is in the view that lists every Q-value. A continuous world has `space` to fall
back on.
"""

from functools import lru_cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Protocol, cast

from tuiplay.engine.world import World
from tuiplay.render.canvas import Canvas
from tuiplay.render.subject import Drawn, Room, Subject


class Picture(Protocol):
    ABOUT: str
    """How to read it, for the help."""

    def fits(self, world: World) -> bool:
        """Whether the picture is true of this world, which may be a user's edited copy."""

    def room(self, world: World) -> Room: ...

    def draw(self, canvas: Canvas, subject: Subject) -> Drawn | None:
        """None, with nothing drawn, if the canvas is too small."""


@lru_cache(maxsize=8)
def picture_of(world: World) -> Picture | None:
    for name in filter(None, (world.drawn.lower(), "space" * bool(world.box))):
        if name in (each.name for each in iter_modules(__path__)):
            picture = cast(Picture, import_module(f"{__name__}.{name}"))
            if picture.fits(world):
                return picture
    return None


def room_for(world: World | None, view: str = "") -> Room | None:
    picture = picture_of(world) if world and (world.box or view != "Q-values") else None
    return picture.room(world) if picture and world else None


def draw_picture(canvas: Canvas, subject: Subject) -> Drawn | None:
    picture = picture_of(subject.world)
    return picture.draw(canvas, subject) if picture and not subject.layer.listed else None
