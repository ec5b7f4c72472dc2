"""The kinds of cell in a map: the usual ones, and those that its file declares."""

from typing import Any

from tuiplay.engine.world import Tile
from tuiplay.worlds.fields import LETTERS, PADDING, Fields, place
from tuiplay.worlds.maps import map_text, plain_rows

QUALITIES = ("wall", "ends", "restarts", "fall", "jump")


def read_tiles(spec: Fields) -> dict[str, Tile]:
    floor = Tile(spec.number("step_reward", -1.0))
    tiles = {
        "S": floor,
        "G": floor._replace(ends=True),
        ".": floor,
        "#": floor._replace(wall=True),
        "C": Tile(-100.0, restarts=True, fall=True),
        "H": Tile(-100.0, ends=True, fall=True),
    }
    for letter, table in declared_tiles(spec).items():
        with place(f"tile {letter!r}"):
            given = Fields(table, Tile._fields)
            base = tiles.get(letter, floor)
            tile = tiles[letter] = Tile(
                given.number("reward", base.reward),
                given.number("noise", base.noise, low=0),
                **{key: given.get(key, getattr(base, key)) for key in QUALITIES},
            )
            if tile.wall + tile.ends + tile.restarts + bool(tile.jump) > (letter != "S"):
                raise ValueError("at most one of wall, ends, restarts and jump; none for S")
    return tiles


def declared_tiles(spec: Fields) -> dict[str, Any]:
    """The file's `tiles`, by the letters that they have in the grid."""
    tiles = {}
    for name, table in spec.get("tiles", {}).items():
        with place(f"tile {name!r}"):
            if len(name) != 1 or not "!" <= name <= "~" or name in PADDING:
                raise ValueError("a tile's name is one ASCII character, not a separator or quote")
            tiles[name if _differs_from_capital(name, spec) else name.upper()] = table
    return tiles


def _differs_from_capital(letter: str, spec: Fields) -> bool:
    capital, tiles = letter.upper(), spec.table["tiles"]
    if capital in tiles or letter not in "sgchf":
        return capital in tiles
    drawn = _drawn(spec)
    if capital in drawn and letter not in drawn:
        raise ValueError(f"the map has {capital} but no {letter}: name it {capital}, or delete it")
    if letter in "ch" and letter in drawn and not any(map(str.isupper, drawn)):
        raise ValueError(
            f"in a map without capitals it could mean {capital}: "
            f"name it {capital} if it does, or else write the start as S"
        )
    if capital in drawn or letter in "chf":
        return True
    # A world needs a start and a goal, so a small letter stands in where nothing else does.
    others = [table for name, table in tiles.items() if name != letter and isinstance(table, dict)]
    ends = any(table.get("ends") and not table.get("fall") for table in others)
    return letter == "g" and (ends or spec.get("continuing", False))


def _drawn(spec: Fields) -> set[str]:
    """The characters in the rows of the file's maps, as they are typed."""
    from tuiplay.worlds.sketches.frames import unframed
    from tuiplay.worlds.sketches.listings import lines_of

    changes = [each for each in spec.get("changes", []) if isinstance(each, dict)]
    maps = [v for each in (spec.table, *changes) for k, v in each.items() if k.lower() == "map"]
    known = set("".join([LETTERS, "F", PADDING, *spec.table["tiles"]]).upper())
    letters, lines = {*LETTERS, *spec.table["tiles"]}, list[str]()
    for text in map(map_text, maps):
        lines += plain_rows(text, letters) or (x.text for x in unframed(lines_of(text), known))
    return set("".join(line for line in lines if known.issuperset(line.upper())))
