"""A real notebook, in a real kernel."""

import nbclient
import nbformat
import pandas as pd
import pytest
from matplotlib.figure import Figure

import tuiplay
from tests.helpers import ROOT

RULE = """
def learn(agent: Mine, S, A, R, S2, terminated, truncated):
    update(agent, S, A, R + agent.bonus + onward(agent, S2, terminated))
"""
CELLS = {
    "imports": "import tuiplay\nfrom tuiplay.engine.toolkit import *",
    "class": "class Mine(BaseAgent):\n    bonus = setting(0.0)",
    "helper": "def onward(agent, S2, ended):\n    return 0.0 if ended else max_q(agent, S2)",
    "rule": "%time x = 1" + RULE,
    "sizes": "small = dict(episodes=5, runs=2, compiled=False)",
    "run": "(mine := tuiplay.run('cliff', learn, **small))",
    "same": "bool((mine.q == tuiplay.run('cliff', 'q-learning', **small).q).all())",
    "again": "def onward(agent, S2, ended):\n    return 0.0",
    "other": "float(tuiplay.run('cliff', learn, **small).q[0, 0].min()) >= -1",
    "plot": "mine.plot()",
    "assigned": "figure = mine.plot()",
    "saved": "figure = mine.plot('mine.png')",
    "with pyplot": "%matplotlib inline\nimport matplotlib.pyplot as plt\nmine.plot()",
    "frame": "tuiplay.sweep('cliff', learn, bonus=[0, 0.5], **small).to_dataframe().shape[0]",
}


def test_a_notebook(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))  # So that the kernel is this Python's own.
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, CELLS.values())])
    nbclient.execute(notebook, timeout=120, kernel_name="python3")
    shown = {
        name: [each["data"] for each in cell.outputs if "data" in each]
        for name, cell in zip(CELLS, notebook.cells, strict=True)
    }
    said = {name: data[0]["text/plain"] for name, data in shown.items() if data}
    assert said["run"].startswith("<Result of learn in cliff: 2 runs of 5 episodes, return -")
    assert (said["same"], said["other"], said["frame"]) == ("True", "True", "10")
    pictures = {name: sum("image/png" in each for each in data) for name, data in shown.items()}
    assert {k: v for k, v in pictures.items() if v} == {"plot": 1, "assigned": 1, "with pyplot": 1}


@pytest.fixture(scope="module")
def sweep():
    algos = ["sarsa", "n-step-sarsa"]
    return tuiplay.sweep("cliff", algos, n=[2, 3], episodes=4, runs=2, keep="runs", compiled=False)


def test_results_print_in_a_line(sweep):
    sim, exact = tuiplay.Simulation(epsilon=0.2), tuiplay.solve()
    sim.run_episodes(2)
    figure = tuiplay.reproduce("example-6.5", runs=1)
    for each in (
        *(sweep, sweep[1], sweep[1].measure("return"), sweep[1].estimate(), sweep[1].route),
        *(
            sim,
            sim.step(),
            sim.curve,
            sim.measure("return"),
            sim.world,
            exact,
            figure,
            figure.chart,
        ),
    ):
        assert len(repr(each)) < 170 and "\n" not in repr(each) and " at 0x" not in repr(each)
    assert repr(sweep) == "<Sweep of 3 results over algo, n, 2 runs each>"
    assert repr(exact) == "<Solution of cliff, gamma=1: start value -13>"


@pytest.mark.parametrize("kept", ["runs", "curves", "summary"])
def test_a_dataframe_has_the_rows_of_the_csv(sweep, kept):
    options = {"n": [2, 3], "episodes": 4, "runs": 2, "keep": kept, "compiled": False}
    (less := tuiplay.sweep("cliff", ["sarsa", "n-step-sarsa"], **options)).save("all.csv")
    written = pd.read_csv("all.csv").drop(columns="version")
    for frame in (less.to_dataframe(), sweep.to_dataframe(kept)):
        pd.testing.assert_frame_equal(frame, written, check_dtype=False)
    assert len(less[0].to_dataframe()) == len(written) // 3
    if kept != "runs":
        with pytest.raises(ValueError, match="the runs were not kept"):
            less.to_dataframe("runs")


def test_plot_gives_its_figure(sweep):
    figure = sweep.plot()
    assert isinstance(figure, Figure)
    assert len(figure.axes[-1].lines) == 3


def test_a_function_can_be_checked():
    from tuiplay.engine.toolkit import max_q, update

    def forgetful(agent, S, A, R, S2, terminated, truncated):
        update(agent, S, A, R + (0.0 if terminated else max_q(agent, S2)))

    verdict = tuiplay.check(forgetful, against="q-learning")
    assert (verdict.file, verdict.passed, verdict.algorithm) == ("forgetful", False, "q-learning")
    assert repr(verdict).startswith("<Verdict: forgetful differs from q-learning at step")
