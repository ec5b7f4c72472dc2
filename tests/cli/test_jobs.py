"""What a student, a lecturer and a researcher need on the way through the recipes."""

import csv
import re
from pathlib import Path

import pytest

import tuiplay
from tests.helpers import ROOT
from tuiplay.experiments.figures import load_figure

TAXI = re.search(r"```python\n(.*?)```", (ROOT / "docs/recipes.md").read_text("utf-8"), re.S)[1]


def test_a_class_hands_in_the_taxi_script(cli):
    files = {
        "a/taxi.py": TAXI,
        "b/final (2).py": TAXI.replace("np.argmax(Q[after])", "np.max(Q[after])"),
        "b/final (2).ipynb": "{}",
        "c/taxi.py": TAXI.replace("state, info = env.reset", "state = env.reset"),
        "d/taxi.ipynb": "{}",
        "e/report.pdf": "",
        "f.zip": "",
    }
    for name, text in files.items():
        (path := Path("handed-in", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    with pytest.warns(UserWarning, match="nothing to check in e$"):
        assert cli("check handed-in/ --against q-learning --out marks.csv")[0] == 1
    a, b, c, d, f = csv.DictReader(Path("marks.csv").read_text("utf-8").splitlines())
    assert (a["verdict"], b["verdict"]) == ("wrong", "right") and "argmax" in a["explanation"]
    assert "`state, info = env.reset()`" in c["explanation"]
    assert (d["verdict"], f["verdict"]) == ("cannot tell", "cannot tell")
    assert "nbconvert" in d["explanation"] and "unpack" in f["explanation"]


def test_a_chapter_is_listed_alone(cli):
    names = set(re.findall(r"^ (\S+)", cli("list 10")[1], re.M))
    assert {"differential-sarsa", "mountain-car", "figure-10.4"} <= names
    assert not names & {"q-lambda", "cliff", "figure-9.10", "one-update"}
    assert "replay" in cli("list 8")[1].partition("Lessons")[2]
    assert "nothing for chapter 17" in cli("list 17")[2]


def test_a_figure_goes_by_its_number_unless_two_have_it():
    assert [load_figure(k).name for k in ("10.2", "6.6")] == ["figure-10.2", "example-6.6"]
    with pytest.raises(ValueError, match=r"both example-6\.5 and figure-6\.5"):
        load_figure("6.5")


def test_the_help_gives_each_meaning_of_a_setting(cli):
    out = " ".join(cli("run --help")[1].split()).partition("Settings of some algorithms:")[2]
    assert re.search(r"--beta X differential-sarsa: [^[]*\[0.01\].* tdc: [^[]*\[0.05\]", out)
    assert "--alpha X" not in out


def test_a_mixed_header_says_whose_each_setting_is(cli):
    out = cli("run --algo sarsa --algo sarsa-lambda --episodes 1 --max-steps 5")[1]
    assert "\nFor algo sarsa-lambda: lam=0.9  trace=replacing\n" in out


@pytest.mark.parametrize(("action", "true"), [(0, "−inf"), (None, "−13.0")])
def test_a_policy_that_loops_has_a_true_start_value(cli, action, true):
    best = tuiplay.solve("cliff").q.argmax(axis=1).tolist()
    policy = [0, *best[1:]] if action is None else [action] * 48  # Up, in the top left corner.
    out = cli(f"run --algo td --policy '{policy}' --episodes 1 --max-steps 20")[1]
    assert re.search(rf"^TD\(0\) .* {true} *$", out, re.M)


def test_a_world_without_ends_says_how_to_get_a_plot():
    ring = tuiplay.from_arrays([[[0, 1], [1, 0]]], [[1], [0]], gamma=0.9)
    with pytest.raises(ValueError, match="no episode finished"):
        tuiplay.run(ring, steps=20).plot()
    assert tuiplay.run(ring, steps=20, measures=["reward"]).plot().axes[-1].lines
    tuiplay.sweep(ring, steps=20, max_steps=[2, 100]).plot("one-is-empty.png")
    with pytest.raises(ValueError, match=r"from_arrays\(P, R, features=X\)"):
        tuiplay.run(ring, features=[[1.0], [2.0]])
