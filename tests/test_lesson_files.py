"""Lessons of one's own: copying, reading, checking and giving them."""

import json
import re
import tomllib

import pytest

from tests.helpers import ROOT
from tests.ui.driving import playground
from tuiplay.cli import execute
from tuiplay.lessons import FILES, NAMES
from tuiplay.lessons.explaining import explain_run, facts_of
from tuiplay.lessons.facts import LearnerFacts
from tuiplay.lessons.limits import LIMITS
from tuiplay.lessons.reading import KEYS, load_lesson
from tuiplay.lessons.templates import declared, value_of
from tuiplay.rules.setup import Setup
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.state.shelf import Shelf

PAGE = (ROOT / "docs" / "lessons.md").read_text("utf-8")
LEDGE = re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1]
MAP = '"""\n.....\nSCCCG\n"""'
SWEEP = 'sweep = { setting = "epsilon", values = "0.1 0.3", runs = 2 }\ntask ='


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def written(folder, *changes, name="mine.toml"):
    text = LEDGE
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    (folder / name).write_text(text, "utf-8")
    return name


def explained(name):
    (stage,) = load_lesson(name).stages
    return explain_run(stage, stage.outcome)


def test_the_manual_has_every_key():
    assert [key for key in KEYS if f"`{key}`" not in PAGE.partition("## Keys")[2]] == []


@pytest.mark.parametrize("name", NAMES)
def test_a_copy_is_the_same_lesson_and_passes_as_ones_own(name, folder):
    assert execute(["new", "copy.toml", "--from", name]) == 0
    text = (folder / "copy.toml").read_text("utf-8")
    assert "counted from 0.\nanswer =" in text
    assert tomllib.loads(text) == tomllib.loads(FILES[name].read_text("utf-8"))
    assert load_lesson("copy.toml").title == load_lesson(name).title


def test_new_never_overwrites(folder):
    assert execute(["new", written(folder)]) == 2
    assert (folder / "mine.toml").read_text("utf-8") == LEDGE


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("episodes =", "episode =", "line 12, stage 1, episode: unknown key 'episode' (did you"),
        ("episodes = 200", "", "line 7, stage 1: the key 'episodes' is missing"),
        ("= 200", '= "200"', "line 12, stage 1, episodes: expected a whole number"),
        ("= 200", "= 10000000", "from 1 to 100000"),
        ("= 200", "= ", "line 12"),
        ("answer = 1", "answer = 2", "line 10, stage 1, answer: the choices count from 0 to 1"),
        ('"sarsa"', '"sarssa"', "line 11, stage 1, learners: A: unknown algorithm 'sarssa' (did"),
        ("alpha = 0.3", "alpha = 3", "learners: B: alpha must be"),
        ("alpha = 0.3", "n = 3", "n is not used by q-learning"),
        ("alpha = 0.3", 'world = "maze"', "unknown setting 'world'"),
        ('"sarsa"', '"rule.py"', "a lesson runs no code"),
        (MAP, '"gym:rule:Taxi-v4"', "line 2, world: a lesson runs no code"),
        (MAP, '"rule.py"', "world: rule.py"),
        (MAP, '"clif"', "did you mean cliff?"),
        (MAP, '"gone.txt"', "no file 'gone.txt' beside the lesson"),
        ("SCCCG", "SCCC.", "the map has no goal"),
        ("{b.falls}", "{b.fals}", "line 14, stage 1, explain: unknown fact 'fals' (did you mean"),
        ("{b.falls}", "{c.falls}", "unknown learner 'c'"),
        ("{b.falls}", "{falls}", "as in {a.falls}"),
        ("{b.falls}", "{b.frame}", "unknown fact"),
        ("{b.falls}", "{b.__class__}", "unknown fact"),
        ("{b.falls}", "{b.name.upper}", "is not a fact"),
        ("{b.falls}", "{b.falls:>999999999999}", "is not a fact"),
        ("{b.falls}", "{b.falls", "is not a fact"),
        ("{b.falls}", "{b.q}", "needs numbers in brackets"),
        ("{b.falls}", "{b.q[0]}", "wrong count"),
        ("{b.falls}", "{b.q[10][0]}", "outside the table"),
        ("Count", "\\u001b[2J", "task: it holds the control character '\\x1b'"),
        ("{b.falls}", "x" * 10_000, "the limit is 10,000"),
        ("task =", 'shows = "arows"\ntask =', "did you mean arrows?"),
        ("task =", 'control = "epsilom"\ntask =', "did you mean epsilon?"),
        ("task =", "then = [{}]\nmore_episodes = 5\ntask =", "one table for each learner"),
        ("task =", 'then = [{}, { algo = "rule.py" }]\ntask =', "a lesson runs no code"),
        ("task =", SWEEP, "unknown fact 'falls'"),
        ("{b.falls}", "{b.left}", "line 14, stage 1, explain: {b.left} has no meaning here"),
        ("{b.falls}", "{b.update}", "put it in yours"),
        ("{b.falls}", "{b.v[9]}", "has no value"),
        ("the falls", "{a.name}", "line 13, stage 1, task: {a.name} would be shown unfilled"),
        ('["SARSA"', '["{b.name}"', "choices: {b.name} would be shown unfilled"),
        ("alpha =", "learning_rate =", "(did you mean alpha?)"),
        ("algo =", "algorithm =", "(did you mean algo?)"),
        ("[[stages]]", "[stages]", "line 7, stages: begin each stage with [[stages]]"),
        ('"Count the falls."', "“Count the falls.”", "line 13, column 8); a word processor"),
        ('the falls."', "the falls.”", "quotes curly"),
        ("task =", "paused = True\ntask =", "true and false in lower case"),
        (MAP, r'"maps\week4.txt"', "write a path with /"),
        (MAP, r'"maps\new.txt"', "line 2, world: in 'maps\\new.txt', a backslash began an escape"),
        (MAP, r'"maps\t1.txt"', "write the path with /"),
        ("Count", r"\theta", "backslash began an escape"),
        (LEDGE, 'map = "S.G"', "mine.toml is a world, not a lesson"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named_with_its_place(old, new, message, folder):
    (folder / "rule.py").write_text("open('ran', 'w')")
    with pytest.raises(ValueError, match=r"^mine\.toml") as caught:
        load_lesson(written(folder, old, new))
    assert message in str(caught.value) and "\n" not in str(caught.value)
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("world", "algo", "refused", "told"),
    [
        ("windy", "sarsa", "left best_fit largest_weight", {"optimal": "−15.0"}),
        ("bandit", "gradient-bandit", "route q[0][0] epsilon cost spread changed", {}),
        ("maze", "value-iteration", "earns falls tried policy", {"heading_for": "0.513"}),
        ("random-walk", "td", "route q[3][0] v[0] best", {"heading_for": "0.500"}),
        ("baird", "td", "heading_for changed", {"steps": "10 steps"}),
        ("cart-pole", "sarsa", "route tried changed v[0] error worth", {"falls": "1 fall"}),
        ("gym:Blackjack-v1", "sarsa", "falls route optimal", {"epsilon": "0.1"}),
        ("access-control", "differential-sarsa", "predicts", {"optimal": "2.75"}),
        ("max-bias", "sarsa", "q[0][2] tried spread", {"optimal": "0.00"}),
    ],
)
def test_a_fact_with_no_meaning_is_never_a_number(world, algo, refused, told):
    lane = Simulation.of(Setup.of(world, algo))
    lane.run_episodes(1)
    facts = facts_of([Frame.of(lane)])
    for fact in refused.split():
        with pytest.raises(ValueError, match=r"has no (meaning|value)|outside the table"):
            value_of(f"{{a.{fact}}}", facts)
    assert {fact: value_of(f"{{a.{fact}}}", facts) for fact in told} == told
    assert "–" not in value_of("{a.summary}", facts)


def test_limits_name_only_facts():
    named = {fact for facts, _, _ in LIMITS for fact in facts.split()}
    assert named - declared(LearnerFacts).keys() == {"tables"}


def test_tables_of_state_values_are_compared(folder):
    changes = '"sarsa"', '"td"', '"q-learning"', '"td"', "{b.falls}", "{tables}", "= 200", "= 2"
    assert "differ in" in explained(written(folder, *changes))


def test_a_world_is_found_beside_the_lesson_and_is_the_same_inline(folder):
    (folder / "week").mkdir()
    (folder / "week" / "ledge.txt").write_text(".....\nSCCCG\n")
    beside = written(folder, MAP, '"ledge.txt"', name="week/mine.toml")
    assert explained(written(folder, MAP, r"'week\ledge.txt'")) == explained(beside)
    table = written(folder, MAP, f"{{ map = {MAP} }}", name="table.toml")
    assert explained(beside) == explained(table) == explained(written(folder))
    assert explained(written(folder, MAP, '"cliff"')) != explained(beside)


def test_check_prints_what_a_student_gets(folder, capsys):
    assert execute(["check", written(folder, "{b.falls}", "{b.falls} [b]{{x}}")]) == 0
    printed = capsys.readouterr().out
    assert explained("mine.toml") in printed and "[b]{x}" in printed
    assert "Q-learning (the answer)" in printed


def test_check_of_several_gives_each_its_verdict(folder, capsys):
    wrong = written(folder, "answer", "anser", name="wrong.toml")
    slow = written(folder, "= 200", "= 100000", MAP, '"mountain-car"', name="slow.toml")
    assert execute(["check", wrong, "--json", written(folder)]) == 1
    first, second = json.loads(capsys.readouterr().out)["results"]
    assert not first["passed"] and "line 10" in first["explanation"]
    assert second["passed"] and second["stages"][0]["explanation"] == explained("mine.toml")
    assert execute(["check", slow, "--timeout", "0.5", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["verdict"] == "timeout"


async def test_a_sweep_reads_the_same_on_the_screen_as_in_check(folder, capsys):
    changes = "task =", SWEEP, ".falls", ".best", "= 200", "= 5"
    with pytest.raises(ValueError, match="differ in algo, and in nothing else"):
        load_lesson(written(folder, *changes))
    assert execute(["check", written(folder, *changes, ", alpha = 0.3", ""), "--json"]) == 0
    (stage,) = json.loads(capsys.readouterr().out)["stages"]
    async with playground(lesson="mine.toml") as user:
        await user.press("enter", "5")
        await user.until(stage["explanation"])


async def test_an_own_lesson_is_given_remembered_and_resumed(folder):
    long = "[b]Why[/b] " + "word " * 1900 + "END"
    name = written(folder, "{b.falls}.", "{b.falls}. " + long, "= 200", "= 5")
    async with playground(lesson=name, shelf=(shelf := Shelf())) as user:
        await user.press("enter", "5")
        await user.until("[b]Why[/b]")
        while "enter read on" in user.screen:
            await user.press("enter")
        assert "END" in user.screen
        await user.press("enter")
        assert f"1 of {len(NAMES) + 1} lessons done" in user.screen
    shelf.put_away().join()
    async with playground(Shelf().resume(), shelf=Shelf()) as user:
        assert "From mine.toml" in user.screen and f"1 of {len(NAMES) + 1}" in user.screen
    (folder / name).unlink()
    async with playground(Shelf().resume(), shelf=Shelf()) as user:
        assert f"0 of {len(NAMES)} lessons done" in user.screen
