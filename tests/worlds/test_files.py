import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tuiplay
from tuiplay.worlds import loading

CLEAN = ("....", ".#H.", "SCCG")


def load(content, name="world.txt"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tuiplay.load_world(name)


@pytest.mark.parametrize(
    "text",
    [
        "....\n.#H.\nSCCG",
        "\n  ffff  \n  f#hf\n  sccg \n\n",
        "\ufeff....\r\n.#H.\r\nSCCG\r\n",
        "....\r.#H.\rSCCG\r",
        ". . . .\n. # H .\nS C C G",
        ".;.;.;.\r\n.;#;H;.\r\nS;C;C;G\r\n",
        ".\t.\t.\t.\n.\t#\tH\t.\nS\tC\tC\tG\n",
        '".",".",".","."\n".","#","H","."\n"S","C","C","G"\n',
        ",,,,,\n,.,.,.,.,\n,.,#,H,.,\n,,,,,\n,S,C,C,G,\n",
        "My first cliff\n\n....\n.#H.\nSCCG\n\nS is the start\n",
        "sep=;\n.;.;.;.\n.;#;H;.\nS;C;C;G\n",
        "```text\n....\n.#H.\nSCCG\n```\n",
        "Maze\n....\n.#H.\nSCCG\n",
        "Cliff;;;\n.;.;.;.\n.;#;H;.\nS;C;C;G\n",
    ],
)
def test_one_world_however_it_is_saved(text):
    world = load(text)
    assert world.grid.rows == CLEAN
    assert tuiplay.solve(world).start_value == pytest.approx(-7)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("..#.\n..#.\nS.#G\n", "goal is unreachable from the start in row 3, column 1"),
        ("S.G#S", "unreachable from the start in row 1, column 5"),
        ("....\n.CCG\n", "no start"),
        ("S...\n.CCH\n", "no goal"),
        ("....\n.#H\nSCCG\n", "line 2 has 3 cells but line 1 has 4"),
        ("....\n.#X.\nSCCG\n", "line 2, column 3: unknown tile 'X'"),
        ("XXXX\nS..G\n", "line 1, column 1: unknown tile 'X'"),
        (".XY.\nS..G\n", "line 1, column 2: unknown tile 'X'"),
        ("S,,G\n.,.,.\n", "line 1, column 2: empty cell"),
        ("S. .G\n.....\n", "line 1, column 3: empty cell"),
        ("", "there is no map"),
        ("S.G".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_maps_name_the_cause_and_the_place(text, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        load(text)


ROW = "{state='a', action='go', ends=true"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("map = 'SG'\nslipp = 0.1", "unknown key 'slipp' (did you mean slip?)"),
        ("map = 'SG'\n[tiles.G]\nrewad = 1", "tile 'G': unknown key 'rewad'"),
        ("map = 'SG'\n[settings]\ngama = 1", "settings: unknown setting 'gama'"),
        ("map = 'SG'\nslip = 2", "slip must be a number from 0 to 1"),
        ("map = 'SG'\nslip = '1/0'", "slip must be a number"),
        ("map = 'SG'\nstep_reward = nan", "step_reward must be a number"),
        ("map = 'SG'\nwind = [1]", "wind has 1 numbers but the map has 2 columns"),
        ("map = 'SG'\nmoves = 'queen'", "unknown moves 'queen'"),
        ("map = 'SG'\ntitle = \"\\u001b[2J\"", "title must be printable"),
        (
            "map = 'S.G'\n[[changes]]\nstep = 5\nmap = 'S#G'",
            "unreachable from the start in row 1, column 1 from step 5",
        ),
        (
            "map = 'S.G'\n[[changes]]\nstep = 5\nmap = 'SG'",
            "change 1: its map must have the same size",
        ),
        ("map = 'SG'\nslip = 0,1", "line 2"),
        ("start = 'a'\n[transitions]", "begin each with [[transitions]]"),
        ("```toml\nmap = 'SG'\n```", "take out the lines"),
        ("map = “SG”", "quotes curly"),
        ("title = 'x'", "either a map or transitions"),
        (
            f"start = 'a'\ntransitions = [{ROW}, probability=0.9}}]",
            "'go' in state 'a' sum to 0.9, not 1",
        ),
        (f"start = 'b'\ntransitions = [{ROW}}}]", "the start 'b' is not a state"),
        (f"start = 'a'\ntransitions = [{ROW}, rewrd=1}}]", "transition 1: unknown key 'rewrd'"),
        (
            "start = 'a'\ntransitions = [{state='a', action='go', next='typo'}]",
            "'typo' has no transitions",
        ),
        (
            "start = 'a'\ntransitions = [{state='a', action='go', next='a'}]",
            "no end can be reached",
        ),
    ],
)
def test_bad_toml_names_the_cause_and_the_place(text, words):
    with pytest.raises(ValueError, match=re.escape(words)) as error:
        load(text, "world.toml")
    assert str(error.value).startswith("world.toml: ") and "\n" not in str(error.value)


def test_limits(monkeypatch):
    with pytest.raises(ValueError, match="limit of 1,000,000 cells"):
        load("SG" + "." * 999 + "\n" + ("." * 1001 + "\n") * 1000)
    with pytest.raises(ValueError, match="outcomes"):
        load("G" + "S" * 9000 + "\n" + "C" * 9001)
    monkeypatch.setattr(loading, "MAX_MEGABYTES", 1)
    with pytest.raises(ValueError, match="limit of 1 MB"):
        load(" " * 2**21)


def test_missing_files_and_folders():
    Path("folder.txt").mkdir()
    for name in ("nothing.txt", "folder.txt"):
        with pytest.raises(ValueError, match=f"cannot read {name}"):
            tuiplay.load_world(name)


@settings(max_examples=150)
@given(st.text('SG.#CHfx ,;\t\r\n"é\0ß', max_size=30))
def test_any_text_is_a_world_or_one_line(text):
    try:
        world = load(text)
    except ValueError as error:
        assert str(error).isprintable()
    else:
        assert tuiplay.solve(world).start_value < 0


scalars = st.sampled_from([0, 1, -1, 0.5, 1e300, True, "", "a", "S.G", "1/3", "king", "up"])
keys = st.sampled_from(
    ["G", "$", "reward", "ends", "wall", "step", "map", "state", "action", "next", "gamma", "moves"]
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=5,
)
TOP = [
    "slip",
    "wind",
    "gusts",
    "moves",
    "tiles",
    "changes",
    "settings",
    "action_names",
    "start",
    "states",
    "picture",
    "transitions",
    "curve",
    "about",
]
BASES = [
    {"map": "S.G"},
    {"start": "a", "transitions": [{"state": "a", "action": "x", "ends": True}]},
]


@settings(max_examples=300)
@given(st.sampled_from(BASES), st.dictionaries(st.sampled_from(TOP), values, max_size=2))
def test_any_toml_is_a_world_that_runs_or_one_line(base, extra):
    loading.save_world(base | extra, "world.toml")
    try:
        world = tuiplay.load_world("world.toml")
    except ValueError as error:
        assert str(error).isprintable()
    else:
        assert tuiplay.run(world, episodes=1, max_steps=20, compiled=False).steps > 0
