import json
import sys
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

import tuiplay
from tuiplay import experiments, lessons, worlds
from tuiplay.cli import execute
from tuiplay.cli import tuiplay as group
from tuiplay.engine import algorithms


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_run_prints_a_table_routes_and_a_curve(cli):
    status, out, err = cli("run --algo sarsa --algo Q_Learning --runs 3 --episodes 200")
    mean, margin = tuiplay.run("cliff", "q-learning", runs=3, episodes=200).estimate()
    assert (status, err) == (0, "")
    assert f"{mean:.1f} ± {margin:.1f}".replace("-", "−") in out
    assert "Q-learning, run 0: 13 steps" in out and "episode ╯" in out
    assert max(map(len, out.splitlines())) <= 80


def test_run_json(cli):
    _, out, _ = cli(
        "run --world maze --algo sarsa-lambda --lambda 0.5 "
        "--alpha 0.1:0.3:0.1 --episodes 3 --max-steps 9 --json"
    )
    results = strict(out)["results"]
    assert [each["settings"]["alpha"] for each in results] == [0.1, 0.2, 0.3]
    assert (
        results[0]["settings"].items()
        >= {"world": "maze", "algo": "sarsa-lambda", "lam": 0.5, "gamma": 0.95}.items()
    )
    assert (results[0]["steps"], results[0]["truncated_episodes"], results[0]["mean_returns"]) == (
        27,
        3,
        [0, 0, 0],
    )


def test_truncation_is_reported(cli):
    assert "4 of 4 episodes were truncated at 5 steps" in cli("run --episodes 4 --max-steps 5")[1]


def test_solve(cli):
    exact = strict(cli("solve --epsilon 0.1 --json")[1])
    assert (
        exact["start_value"] == pytest.approx(-20.707677)
        and len(exact["v"]) == len(exact["q"]) == 48
    )
    assert "0.513342" in cli("solve --world maze")[1]
    assert strict(cli("solve --world max-bias --json")[1])["q"][0][2] is None


def test_solve_says_what_the_step_limit_changes(cli):
    free, limited = cli("solve --world frozen-lake --gamma 1")[1].split("stop after 100 steps")
    assert "no step limit" in free and "0.823529" in free and "0.744190" in limited
    assert "changes no figure" in cli("solve")[1]
    exact = strict(cli("solve --horizon 5 --json")[1])
    assert (exact["horizon"], exact["start_value"], exact["arrival"]) == (5, -5, 0)


@pytest.mark.parametrize("world", worlds.NAMES)
def test_every_world_prints_in_ascii(cli, world):
    for command in (
        f"solve --world {world} --ascii",
        f"run --world {world} --episodes 5 --max-steps 50 --runs 2 --ascii",
    ):
        status, out, _ = cli(command)
        refused = command.startswith("solve") and world in ("bandit", "mountain-car", "cart-pole")
        assert bool(status) == refused and out.isascii() and "?" not in out


def test_a_continuous_world_is_drawn_only_in_colour(cli, monkeypatch):
    command = "run --world cart-pole --episodes 3 --max-steps 5"
    status, out, _ = cli(command)
    assert status == 0 and "final values" not in out
    assert "3 of 3 episodes lasted" in out and "100%" in out
    monkeypatch.delenv("NO_COLOR", False)
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "final values" in cli(command)[1]


def test_reproduce(cli):
    status, out, _ = cli("reproduce example-6.5 --runs 2 --out out.csv --plot out.svg")
    assert status == 0 and "world=windy" in out and "runs=2" in out
    assert Path("out.csv").read_text().count("\n") == 171 and Path("out.svg").exists()
    assert (
        len(strict(cli("reproduce example-6.5 --runs 1 --json")[1])["results"][0]["mean_returns"])
        == 170
    )


def test_list(cli):
    out = cli("list")[1]
    assert all(name in out for part in (algorithms, worlds, lessons) for name in part.NAMES)
    assert all(name in out for name in experiments.FIGURES)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run --alpha 0,1", "with a point"),
        ("run --epsilon nan", "[0, 1]"),
        ("run --algo nope", "q-learning, "),
        ("run --lambda 0.5", "it is for sarsa-lambda, true-online-sarsa, q-lambda"),
        ("run --algo sarsa,q-learning", "repeat the flag"),
        ("run --keep summary --plot x.png", "nothing to plot"),
        ("run --world a.tuiplay", "--open"),
        ("run --runs 0", "runs must be"),
        ("run --jobs 0", "jobs must be"),
        ("run --runs 1000000000 --keep runs", "GB of memory"),
        ("run --frobnicate", "No such option"),
        ("run --runs 999999999 --out nowhere/x.csv", "cannot write nowhere/x.csv"),
        ("run --runs 999999999 --out x.xls", ".csv, .json, .npz"),
        ("run --runs 999999999 --plot x.gif", ".png, .svg, .pdf"),
        ("solve --step -1", "step must be a whole number"),
        ("solve --gamma 1 --gamma 0.9", "given 2 times"),
        ("solve --world missing.txt", "cannot read missing.txt"),
        ("reproduce picture", "choose from figure-2.2"),
        ("learn 99", "unknown lesson"),
        ("--alpha 3", "(0, 1]"),
        ("--alpha 0.1 run", "options go after the command"),
        ("--open missing.tuiplay", "cannot read"),
        ("", "needs a terminal"),
        ("new mine.txt", "must end in .py"),
        ("serve --alpha 3", "(0, 1]"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(cli, command, words):
    status, out, err = cli(command)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err


def test_results_never_replace_their_world(cli):
    Path("map.csv").write_text("S,G")
    assert cli("run --world map.csv --out ./map.csv")[0] == 2
    assert Path("map.csv").read_text() == "S,G"


def test_a_missing_extra_is_reported_before_the_work(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    status, _, err = cli("run --runs 999999999 --plot x.png")
    assert status == 2 and '".[plot]"' in err


def test_brackets_in_a_name_stay_text(cli):
    Path("[bold]x.txt").write_text("S.G")
    assert "world=[bold]x.txt" in cli("run --world [bold]x.txt --episodes 3")[1]


@pytest.mark.parametrize(
    ("words", "typed", "expected"),
    [
        (["run", "--world"], "frozen", ["frozen-lake", "frozen-lake-8x8"]),
        (["--algo"], "dyna", ["dyna-q", "dyna-q-plus"]),
        (["reproduce"], "ex", ["example-6.2", "example-6.5", "example-6.6"]),
        (["learn"], "max", ["max-bias"]),
    ],
)
def test_completion(words, typed, expected):
    found = ShellComplete(group, {}, "tuiplay", "_TUIPLAY_COMPLETE").get_completions(words, typed)
    assert [item.value for item in found] == expected


@pytest.mark.parametrize("more", ["", "--alpha 0.1:0.3:0.1 --runs 2"])
def test_run_says_that_no_episode_finished_in_place_of_an_empty_chart(cli, more):
    status, out, _ = cli(f"run --steps 5 --measure return --measure regret {more}")
    assert status == 0 and "No chart of return per episode: no episode finished." in out
    assert out.count("╭ Cliff walking") == 1 and "regret so far" in out


def test_returns_from_exploring_starts_are_not_taken_for_the_policys(cli):
    words = "run --world blackjack --algo monte-carlo-es --algo sarsa --runs 3 --episodes 50"
    out = " ".join(cli(words)[1].split())
    assert "Monte Carlo ES picks its own starts" in out and "ES, from random starts" in out
    assert "Best return of the final greedy policy" in out and "100%" not in out


def test_solve_takes_the_settings_of_features(cli):
    exact = strict(cli("solve --world random-walk --features groups --groups 2 --json")[1])
    assert exact["features"] == {"features": "groups", "groups": 2}
    listed = cli("solve --help")[1]
    assert "--tilings" in listed and "--alpha" not in listed
    assert "No such option" in cli("solve --alpha 0.5")[2]
    with pytest.raises(ValueError, match="did you mean gamma"):
        tuiplay.solve(gama=0.9)


def test_a_served_playground_gets_the_file_of_a_policy(cli, monkeypatch):
    server = pytest.importorskip("tuiplay.cli.server")
    commands, opened = [], []
    monkeypatch.setattr(server.Server, "run", lambda self, port: commands.append(self.command))
    monkeypatch.setattr("tuiplay.cli.play.launch", lambda source, **_: opened.append(source))
    Path("right.json").write_text(str([1] * 48))
    assert cli("serve --algo td --policy right.json")[0] == 0
    assert cli(" ".join(commands[0][4:]))[0] == 0
    assert opened[0].policy[36].tolist() == [0, 1, 0, 0]


def test_another_name_for_a_flag_gets_the_right_suggestion(capsys):
    assert execute(["run", "--lr", "0.1"]) == 2
    assert "Did you mean '--alpha'?" in capsys.readouterr().err
