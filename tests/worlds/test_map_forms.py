"""Maps as programs, course sheets and other tools have them."""

import json
import re
from random import Random

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import tuiplay
from tests.worlds.test_files import CLEAN, load
from tuiplay.worlds.maps import parse_map

PLAIN = "....\n.#H.\nSCCG\n"
DIGITS = "0000\n0150\n2443\n"
LEGEND = "0 = floor, 1 = wall, 2 = start, 3 = goal, 4 = cliff, 5 = hole\n"
PAIRS = [each.split(" = ") for each in LEGEND.strip().split(", ")]


def legend(form, joint="\n"):
    return joint.join(form.format(*pair) for pair in PAIRS) + "\n"


def spread(text, joint):
    return "".join(joint.join(row) + "\n" for row in text.splitlines())


LISTS = [
    '["....", ".#H.", "SCCG"]',
    "('....','.#H.','SCCG')\n",
    'desc = [\n    "FFFF",\n    "F#HF",  # the middle\n    "SCCG",\n]\n',
    "# My map\nMAP: list[str] = [  # top first\n  '....',\n  '.#H.',\n  'SCCG'\n]\n",
    'import numpy as np\ngrid = np.array(["....",\n  ".#H.",\n  "SCCG"], dtype="c")\n',
    'MAPS = {\n    "3x4": ["....", ".#H.", "SCCG"],\n}\n',
    json.dumps([list(row) for row in CLEAN], indent=1),
    str(np.array([list(row) for row in CLEAN])),
    "\n".join(str(list(row)) for row in CLEAN),
    "'....',\n'.#H.',\n'SCCG',\n",
    'maze = """\n....\n.#H.\nSCCG\n"""\n',
    '["    ", " #H ", "SCCG"]',
    "[....,.#H.,SCCG]",
    "```python\n['....', '.#H.', 'SCCG']\n```\n",
]
SIZES = [
    "3 4",
    "4 3",
    "3x4",
    "3 × 4",
    "3,4",
    "3;4;;",
    "4",
    "3\n4",
    "height 3\nwidth 4",
    "Pond\n3 4\n",
]
BORDERS = [
    "+----+\n|....|\n|.#H.|\n|SCCG|\n+----+\n",
    "Pond\n┌────┐\n│    │\n│ #H │\n│SCCG│\n└────┘\n",
    "╔═════════╗\n║ . . . . ║\n║ . # H . ║\n║ S C C G ║\n╚═════════╝\n",
    "--------\n| .... |\n| .#H. |\n| SCCG |\n--------\n",
    "******\n*....*\n*.#H.*\n*SCCG*\n******\n",
    "Pond\n======\n....\n.#H.\nSCCG\n======\n",
    "+---+---+---+---+\n".join(
        ["", "|   |   |   |   |\n", "|   | # | H |   |\n", "| S | C | C | G |\n", ""]
    ),
    "| | | | |\n|-|-|-|-|\n|.|.|.|.|\n|.|#|H|.|\n|S|C|C|G|\n",
    "Pond|||||\n|||||\n| | | | |\n|-|-|-|-|\n|.|.|.|.|\n|.|#|H|.|\n|S|C|C|G|\n",
    "|.|.|.|.|\n|:-:|:-:|:-:|:-:|\n|.|#|H|.|\n|S|C|C|G|\n",
    "    \n #H \nSCCG\n",
]
LEGENDS = [
    LEGEND + DIGITS,
    DIGITS + "\n" + LEGEND,
    "0=., 1=#, 2=S, 3=G, 4=C, 5=H\n" + DIGITS,
    LEGEND + spread(DIGITS, ".0,").replace("\n", ".0\n"),
    LEGEND + spread(DIGITS, ".00e+00 "),
    "3 4\n" + spread(DIGITS, " ") + "Legend:\n" + legend("  {}: {}"),
    legend("# {}={}") + spread(DIGITS, ","),
    "# " + legend("{}={}", " ") + DIGITS,
    "Key: " + legend("{} {}", ", ") + DIGITS,
    legend("{} - a {} cell") + DIGITS,
    legend("{} is the {}", "; ") + DIGITS,
    legend("{1} = {0}").upper() + DIGITS,
    legend("{1}: {0}", ", ") + DIGITS,
    spread(DIGITS, ";") + ";;;\n" + legend("{};{};;"),
    "# " + LEGEND + "grid = [\n [0, 0, 0, 0],\n [0, 1, 5, 0],\n [2, 4, 4, 3],\n]\n",
    LEGEND + "[[0 0 0 0]\n [0 1 5 0]\n [2 4 4 3]]\n",
    "0 = free, 1 = obstacle, -1 = pit\n0 0 0 0\n0 1 -1 0\nS C C G\n",
    "FFFF\nFXHF\nSCCG\nX = wall\n",
    "- = floor, X = wall\n----\n-XH-\nSCCG\n",
    "....\n.HO.\nSCCF\nH: wall, O: hole, F: finish\n",
    PLAIN + "S: starting point, safe\nH: hole in the ice\nC = cliff (back to the start)\n",
    "# Cliff walking\n" + PLAIN + "# Goal at the right\nStart: 2, 0\n",
]


@pytest.mark.parametrize("text", [*LISTS, *(f"{s}\n{PLAIN}" for s in SIZES), *BORDERS, *LEGENDS])
def test_one_world_however_it_is_written(text):
    assert load(text).grid.rows == CLEAN
    assert load(text.replace("\n", "\r\n")).grid.rows == CLEAN
    assert tuiplay.load_world({"map": text}).grid.rows == CLEAN


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("######\n#S # #\n#   G#\n######\n", "###### #S.#.# #...G# ######"),
        ("Maze\n\n  #####  \n  #S G#\n\n  ##### \n", "##### #S.G# #####"),
        ("#######\n#S. . #\n# # #G#\n#######\n", "####### #S....# #.#.#G# #######"),
        ("█████\n█S G█\n█████\n", "##### #S.G# #####"),
        ("# # # # #\n# S   G #\n# # # # #\n", "##### #S.G# #####"),
        ("S  #\n#  G\n ## \n", "S..# #..G .##."),
        ("S# G\n    \n #  \n", "S#.G .... .#.."),
        ("|S    |\n|    G|\n", "S.... ....G"),
        ("S C G\n", "SCG"),
        ("S  \n   \n  G\n", "S.. ... ..G"),
        ("+---+\n|S G|\n+---+\n", "S.G"),
        ("|S. |\n| .G|\n", "S.. ..G"),
    ],
)
def test_spaces_as_floor(text, rows):
    assert tuiplay.load_world({"map": text, "continuing": True}).grid.rows == tuple(rows.split())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("3 5\n" + PLAIN, "line 1 gives the size 3 by 5, but the map has 3 rows of 4 cells"),
        (LEGEND + "2 2\n2 0\n0 3\n", "line 2 could be a row or the map's size"),
        (DIGITS, "digits need a line that says what they mean"),
        ("0 0 0\n2 1 3\n", "digits need a line"),
        (LEGEND + "0000\n0170\n2443\n", "line 3, column 3: unknown tile '7'"),
        (LEGEND.replace("hole", "lava") + DIGITS, "line 1 calls 5 'lava'"),
        (LEGEND.replace("hole", "open pit") + DIGITS, "line 1 calls 5 'open pit'"),
        (LEGEND.replace("goal", "goal (+10)") + DIGITS, r"calls 3 'goal \(\+10\)'"),
        (LEGEND + "1 = floor\n" + DIGITS, "line 2 gives 1 a second meaning"),
        (PLAIN + "C = coin\n", "line 4 calls C 'coin'"),
        ("....  X = wall\n.XH.\nSCCG\n", "line 1: .* could be a row"),
        ("----\nS##G\n....\n", "line 1, column 1: unknown tile '-'"),
        ("+--+--+\n|S    |\n+--+  +\n|G    |\n+--+--+\n", "line 3 has walls between cells"),
        ("+-----+\n|S.|.G|\n|.....|\n+-----+\n", r"line \d"),
        ("+----+\n|S..G|\n|...|\n+----+\n", "line 3 has 3 cells but line 2 has 4"),
        ("S   \n # \n   G\n", "line 2: it is shorter than other rows"),
        ("S   # G\n# #    \n", "could be floor, or stand between cells"),
        ("S   G\n", "line 1: its spaces could be floor, or stand between cells"),
        ("S  #\n #\n#  G\n", "line 2: it is shorter than other rows"),
        ("  S  #\n   # G\n", "floor or indentation"),
        ("S  # \n#  G \n", "line 1: the spaces that end every row could be floor or padding"),
        ("|.|.||\n|S|G||\n", "line 1, column 3: empty cell"),
        ("| S G |\n", "line 1: its spaces could be floor, or stand between cells"),
        ("\nS# G\n#  #\n", "line 1: it is empty, and may be a row"),
        ('["S.. ", "..G "]', "floor or padding"),
        ("S. \n. G\n", "line 2, column 2: empty cell"),
        ("#  #  the top\nS# G\n #  \n", "line 1: .* could be a row"),
        ("######\n#S  G#\n#  #\n######\n", "line 3 has 4 cells"),
        ('["....", ".#H", "SCCG"]', "row 2 has 3 cells but row 1 has 4"),
        ('[\n"....",\n".#H."\n"SCCG"]', "line 3 has 8 cells"),
        ('["....",\n"LAVA",\n"SCCG"', "line 1: what opens here is not closed"),
        ('["Lava", "S..G"]', "row 1, column 1: unknown tile 'L'"),
        ('a = ["S.G"]\nb = ["S#", ".G"]\n', "line 1 starts one of several lists"),
        ('["S..", "..G"] * 2', "line 1 goes on after the rows"),
        ('["S..", "..G"]\n...\n', "line 2: .* could be a row"),
        ('map = """\nS.G\n"""\n[tiles]\nG = { reward = 1 }\n', "line 4: a setting counts only"),
    ],
)
def test_a_doubt_is_refused_with_its_cause(text, words):
    with pytest.raises(ValueError, match=words):
        load(text)


@pytest.mark.parametrize(
    "rows",
    [list(CLEAN), CLEAN, np.array(CLEAN), [list(r) for r in CLEAN], np.asarray(CLEAN, "c"), PLAIN],
)
def test_rows_in_python_are_one_world(rows):
    assert tuiplay.solve(rows).start_value == approx(-7)
    assert tuiplay.run(rows, episodes=2).setup.world.grid.rows == CLEAN
    assert tuiplay.Simulation(rows).world.grid.rows == CLEAN
    assert len(tuiplay.sweep([rows, "cliff"], episodes=1)) == 2


def test_a_list_of_names_is_not_a_map():
    load(PLAIN, "S.G")
    assert len(tuiplay.sweep(["S.G", "cliff"], episodes=1)) == 2
    with pytest.raises(ValueError, match="did you mean cliff"):
        tuiplay.sweep(["clif", "wndy"])
    with pytest.raises(ValueError, match=r"cannot read 1\.txt"):
        tuiplay.sweep(["1.txt", "2.txt"])


def test_a_list_in_toml_keeps_its_own_letters():
    world = load('map = ["S.g", "..G"]\ntiles.g.reward = -5\n', "own.toml")
    assert world.grid.rows == ("S.g", "..G")


@pytest.mark.parametrize("typed", [LISTS[0], "[....,.#H.,SCCG]", "FFFF,F#HF,SCCG", PLAIN])
def test_a_map_pasted_on_the_command_line(typed, cli):
    status, out, _ = cli(f"solve --json --world '{typed}'")
    assert (status, json.loads(out)["start_value"]) == (0, approx(-7))


PIECES = [*"SG.#C01|+-[]\"', \n\t=", "  ", "1 = wall", "+--+", "3 4", '"""', "goal: 2"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join))
def test_any_such_text_is_a_world_or_one_line(text):
    try:
        world = load(text)
    except ValueError as error:
        assert re.fullmatch(r"world\.txt: .*(line|row|map|goal|digits).*", str(error))
    else:
        assert tuiplay.load_world(world.spec).grid.rows == world.grid.rows


@pytest.mark.parametrize("letter", "XC#g1 ")
def test_a_lake_with_a_letter_of_its_own(letter):
    env = gymnasium.make("FrozenLake-v1", desc=[f"S{letter}F", "FHG"], is_slippery=False)
    world = tuiplay.load_world(env)
    assert world.grid.rows == ("SX." if letter == "X" else "S?.", ".HG")
    assert tuiplay.solve(world).start_value == approx(0.99**2)


def each(form, rows):
    return "".join(form.format(row) + "\n" for row in rows)


BOUNDED = {
    "listed": repr,
    "quoted": lambda rows: each('"{}",', rows),
    "barred": lambda rows: each("|{}|", rows),
    "boxed": lambda rows: each("|{}|", rows).join([f"+{'-' * len(rows[0])}+\n"] * 2),
}
BARE = {
    "bare": lambda rows: each("{}", rows),
    "titled": lambda rows: "My maze\n" + each("{}", rows),
    "trimmed": lambda rows: each("{}", map(str.rstrip, rows)),
    "sized": lambda rows: f"{len(rows)} {len(rows[0])}\n" + each("{}", map(str.rstrip, rows)),
    "triple-quoted": lambda rows: 'maze = """\n' + each("{}", rows) + '"""\n',
    "indented": lambda rows: 'maze = """\n' + each("    {}", rows) + '    """\n',
}
FORMS = BOUNDED | BARE


def random_maps():
    random = Random(0)
    for _ in range(300):
        height, width = random.randint(1, 6), random.randint(2, 7)
        tiles = "##H" + " " * random.choice([2, 7, 25])
        cells = ["S", "G", *random.choices(tiles, k=height * width - 2)]
        random.shuffle(cells)
        yield ["".join(cells[k : k + width]) for k in range(0, len(cells), width)]


def read(form, rows):
    return [row.replace(".", " ") for row in parse_map(FORMS[form](rows), in_file=True)]


def leaves_no_trace(form, rows):
    """Whether the text is also the usual way to write another map."""
    spaced = all(re.fullmatch(r"( {4})?\S( \S)+", row) for row in rows)
    indented = all(re.match(r" {4}\S", row) for row in rows)
    floorless = " " not in FORMS[form](rows)
    narrowed = form == "trimmed" and (floorless or all(row.endswith(" ") for row in rows))
    return form in BARE and form != "sized" and (spaced or indented or narrowed)


@pytest.mark.parametrize("form", FORMS)
def test_a_map_in_spaces_is_read_as_drawn_or_refused(form):
    for rows in (rows for rows in random_maps() if not leaves_no_trace(form, rows)):
        try:
            found = read(form, rows)
        except ValueError as error:
            assert re.fullmatch(r"line \d.*", str(error))
        else:
            assert found == rows


@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_map_in_spaces_is_not_refused(form):
    for rows in random_maps():
        wall = "#" * (len(rows[0]) + 2)
        maze = [wall, *(f"#{row}#" for row in rows), wall]
        assert read(form, maze) == maze
        if form not in ("trimmed", "sized"):
            field = [*rows, wall[2:]]
            assert read(form, field) == field
