"""A file means one thing, or is refused with its line."""

import json

import pytest
from pytest import approx

import tuiplay
from tests.worlds.test_files import load
from tuiplay.rules.shell import command_for
from tuiplay.simulation.migrations import world_of_format_1
from tuiplay.worlds.drafts import Draft

BODY = ["S##G", ".##.", "...."]
ROWS = ["....", "FFFF", "ffff", ".#H.", "####", ". . . .", "F F F F", ".,.,.,.", "F\tF\tF\tF"]
BESIDE = [
    *("{}  (the short way)", "{} # top row", "{} // top", "{} <- the top", "{},note", "{}\tnote"),
    *("{}top", "{}(top)", "{} a note", "top: {}", "row 10 {}", "a {} row", "'{}', # top", "```{}"),
    *("{} 上の道", "{} 12", "{};;the note", "{} ok", "{} !"),
]


def refused_at_both_ends(line):
    for lines, number in (([line, *BODY], 1), (["A title", *BODY, "", line, "A note"], 6)):
        with pytest.raises(ValueError, match=rf"line {number}\b"):
            load("\n".join(lines))


@pytest.mark.parametrize("row", ROWS)
def test_a_row_with_a_remark_is_never_dropped(row):
    for form in BESIDE:
        refused_at_both_ends(form.format(row))


@pytest.mark.parametrize(
    "line",
    [
        *("..X. (top)", ".XY. (top)", "... (top)", "..... (top)", "FFXF top", "FFF top", "…. top"),
        *("XYZW", "..XY.", "~~~~ water", "0 1 2 0", "slip = 0.2", "wind: 0 1 1 0", 'map = """'),
    ],
)
def test_nor_is_a_mistyped_row_or_a_setting(line):
    refused_at_both_ends(line)


@pytest.mark.parametrize(
    "remark",
    [
        *("My first cliff", "Maze", "# My map", "### The map", "CLIFF WALKING", "cliffs", "Map 1"),
        *("Fig. 6.4", "My map...", "S = start, G = goal, # = wall, . = floor", "Map: the pond"),
        *("=== Pond ===", "0,1,2,3", "col1,col2,col3,col4", "Frozen lake 4x4", "Größe: 4"),
        *("Reach G from S.", "Saved 2024-01-02", "the end.", "Legend: S start, G goal"),
    ],
)
def test_plain_titles_and_notes_do_not_matter(remark):
    assert load("\n".join([remark, *BODY, remark])).grid.rows == tuple(BODY)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" ..G\nS.. \n", "line 1 starts with an empty cell"),
        ("\t.\t.\nS\tG\t\n", "line 1 starts with an empty cell"),
        ("S..\n..G\n\nS#.\n..G\n", "line 4 could start a second map"),
        ("ß.G\n", "unknown tile 'ß'"),
    ],
)
def test_other_doubts(text, words):
    with pytest.raises(ValueError, match=words):
        load(text)


def world_of(drawn, **tiles):
    return tuiplay.load_world({"map": drawn, "tiles": tiles})


def value(world):
    return tuiplay.solve(world).start_value


@pytest.mark.parametrize("letter", "gfschx")
def test_a_declared_letter_is_the_files_own(letter):
    assert value(world_of(f"S.{letter}.FG", **{letter: {"reward": -5}})) == approx(-9)


def test_letter_case_elsewhere():
    assert value(world_of("SkKG", k={"reward": -2}, K={"reward": -4})) == approx(-7)
    assert value(world_of("SkKG", k={"reward": -2})) == approx(-5)
    assert value(world_of("s.g", g={"reward": 10})) == approx(9)
    assert value(world_of("s.g", G={"reward": 10})) == approx(9)
    assert value(world_of("S.gT", g={"reward": -5}, T={"ends": True})) == approx(-7)
    with pytest.raises(ValueError, match="tile 'g': the map has G but no g"):
        world_of("S.G", g={"reward": 10})
    with pytest.raises(ValueError, match=r"tile 'c': .* could mean C"):
        world_of("s.g\n.c.", c={"reward": -10})
    with pytest.raises(ValueError, match="given twice"):
        tuiplay.load_world({"map": "SG", "settings": {"lam": 0.1, "lambda": 0.2}})


def test_a_draft_keeps_own_letters_whatever_is_painted():
    draft = Draft.of(world_of("S.g..G", g={"reward": -5}))
    assert value(draft.world) == approx(-9)
    assert value(draft.with_goal_reward(1).world) == approx(-7)
    assert value(draft.painted([2], ".").world) == approx(-5)
    assert "no goal" in draft.painted([5], ".").world


@pytest.mark.parametrize(
    ("spec", "then"),
    [
        ({"map": "S.g..G", "tiles": {"g": {"reward": -5}}}, -6),
        ({"map": "S.G", "tiles": {"g": {"Reward": 3}, "G": {"noise": 1}}}, 2),
        ({"map": "....  (the short way)\nS##G\n.##.\n...."}, -7),
        ({"map": "sep=;\ns;f;g", "settings": {"gamma": 0.5, "Gamma": 1}}, -2),
    ],
)
def test_the_first_saved_files_build_what_they_built_then(spec, then):
    world = world_of_format_1({"name": "old.toml", "spec": json.dumps(spec)})
    assert value(world) == value(tuiplay.load_world(dict(world.spec))) == approx(then)


def test_a_saved_learner_keeps_own_letters():
    tuiplay.Simulation(world_of("S.g..G", g={"reward": -5})).save("own.tuiplay")
    assert value(tuiplay.Simulation.load("own.tuiplay").world) == approx(-9)


def test_a_lake_saved_under_the_first_defaults_keeps_them_in_its_command(monkeypatch):
    spec = {**tuiplay.load_world("frozen-lake").spec, "settings": {"max_steps": 100}}
    old = {"name": "frozen-lake", "spec": json.dumps(spec)}
    monkeypatch.setattr("tuiplay.simulation.saving.stored_world", lambda world: old)
    monkeypatch.setattr("tuiplay.simulation.saving.FORMAT", 1)
    tuiplay.Simulation(tuiplay.load_world(spec)).save("old.tuiplay")
    setup = tuiplay.Simulation.load("old.tuiplay").setup
    assert "frozen-lake --algo sarsa --alpha 0.5 --gamma 1.0" in command_for(
        [setup], setup.world.name, 5
    )


def test_a_saved_gym_name_that_lost_its_options_does_not_pose():
    for name, kept in (("gym:FrozenLake-v1", True), ("gym:FrozenLake-v1,is_slippery=false", False)):
        spec = json.dumps(tuiplay.load_world(name).spec)
        world = world_of_format_1({"name": "gym:FrozenLake-v1", "spec": spec})
        assert (world.name == "gym:FrozenLake-v1", world.mdp.branching) == (kept, kept)
