"""What screens, reports and the checker say of a rule that only predicts."""

from pathlib import Path

import pytest

import tuiplay
from tests.simulation.test_explanations import EQUATION, assert_holds
from tuiplay.checker.rules.judging import check_rule
from tuiplay.render.board import draw_board
from tuiplay.render.canvas import Canvas
from tuiplay.render.equation import explanation
from tuiplay.render.inspector import draw_inspector
from tuiplay.render.palette import DARK
from tuiplay.render.readout import draw_readout
from tuiplay.render.views import VIEWS
from tuiplay.rules.starter import write_starter
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import find_truth
from tuiplay.ui.state.session import Session


def drawn(draw, sim, *more, size=(76, 16)):
    canvas, frame = Canvas.blank(*size, DARK), Frame.of(sim)
    draw(canvas, frame, find_truth(frame), *more)
    return " ".join(str(canvas).split())


def test_the_screen_has_the_given_policy_and_its_true_values():
    sim = tuiplay.Simulation("cliff", "td", policy="optimal", alpha=1)
    sim.run_episodes(5)
    boards = {view: drawn(draw_board, sim, view, []) for view in VIEWS}
    assert "→" in boards["arrows"] and "−5.00" in boards["arrows"]
    assert "−14.0" in boards["true values"] and "greedy" not in "".join(boards.values())
    readout = drawn(draw_readout, sim)
    assert "predicts for the start −5.00" in readout and "true value of the start −13.0" in readout
    assert f"RMS error of V {sim.measure('error').values[-1]:.2f}" in readout
    assert "V −5.00 true V −13.0" in drawn(draw_inspector, sim, 36)


def test_a_policy_that_never_ends_has_no_true_values():
    sim = tuiplay.Simulation("cliff", "td", policy=[0] * 48)
    assert "need a γ below 1" in drawn(draw_readout, sim)


@pytest.mark.parametrize("algo", ["td", "n-step-td", "mc-prediction"])
def test_sums_with_ratios_hold(algo):
    policy = [[0.1, 0.4, 0.3, 0.2]] * 48
    sim = tuiplay.Simulation("cliff", algo, policy=policy, behaviour="random", max_steps=4)
    for _ in range(40):
        step, lines = sim.step(), explanation(Frame.of(sim))
        assert any("ρ" in line for line in lines)
        assert not step.updates or " + 0.1 × " in lines[0]
        for left, result in (match for line in lines for match in EQUATION.findall(line)):
            assert_holds(left, result)


def test_a_report_goes_by_the_error(cli):
    status, out, _ = cli("run --world random-walk --algo td --algo mc-prediction --runs 3")
    assert status == 0 and "Best RMS error of V: TD(0)" in out and "reedy" not in out
    assert "−22.000000" in cli("solve --world small-grid --policy random")[1]


def test_a_policy_is_left_behind_in_its_own_world():
    session = Session(tuiplay.Simulation("blackjack", "td", policy="stick-on-20"), False)
    session.change("world", "cliff", session.player)
    assert session.player.frame.settings.policy == "random"
    with pytest.raises(ValueError, match="never takes"):
        session.change("behaviour", "optimal", session.player)
    assert "behaviour" not in session.setup.given
    session.close()


@pytest.mark.parametrize(
    ("right", "cause"),
    [
        ("agent.gamma * ", "missing-gamma"),
        ("R if terminated else ", "past-the-end"),
        (", ratio(agent, S, A)", "unknown"),
    ],
)
def test_the_checker_finds_what_a_copy_of_td_leaves_out(right, cause):
    write_starter("mine.py", "td")
    Path("mine.py").write_text(Path("mine.py").read_text("utf-8").replace(right, ""), "utf-8")
    verdict = check_rule("mine.py", "td")
    assert verdict.cause == cause and "V(S′) = " in str(verdict) and "Q(" not in str(verdict)
