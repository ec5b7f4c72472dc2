"""`tuiplay.run` and `tuiplay.sweep`."""

import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import Any

from tuiplay.engine.compile.kernels import Notice
from tuiplay.engine.parts.prediction import BEHAVIOUR, POLICY
from tuiplay.experiments.jobs import Job
from tuiplay.experiments.planning import is_several, make_plan
from tuiplay.experiments.results import Result, Sweep
from tuiplay.worlds.loading import is_one_world


def run(world: Any = "cliff", algo: Any = None, *, keep: str = "runs", **options: Any) -> Result:
    """Independent runs of one algorithm. Takes the keywords of `sweep`, with one value each.

    >>> run("cliff", "sarsa", episodes=500, runs=10, alpha=0.5).returns.shape
    (10, 500)
    """
    for name, value in {"world": world, "algo": algo, **options}.items():
        ranged = name not in ("world", "algo") and isinstance(value, str) and ":" in value
        whole = name == "measures" or (name == "features" and _is_matrix(value))
        whole |= name == "world" and is_one_world(value)
        whole |= name in (POLICY.name, BEHAVIOUR.name) and POLICY.is_one(value)
        if not whole and (ranged or is_several(value)):
            raise ValueError(f"run takes one value of {name}: for several, use tuiplay.sweep")
    result = sweep(world, algo, keep=keep, **options)[0]
    if result.overflowed_runs:
        warnings.warn(overflow_words(result), Notice, 2)
    return result


def sweep(
    world: Any = "cliff",
    algo: Any = None,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    measures: Iterable[str] = (),
    runs: int = 1,
    keep: str = "curves",
    evaluate_every: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    compiled: bool | None = None,
    progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Sweep:
    """Every combination of worlds, algorithms and settings, on the same seeds.

    Each takes one value or a list, and a number may be a range such as "0.1:1:0.1".

        def mine(agent, S, A, R, S2, terminated, truncated):
            onward = 0.0 if terminated else agent.Q[S2].max()
            agent.Q[S, A] += agent.alpha * (R + agent.gamma * onward - agent.Q[S, A])

        world = tuiplay.from_arrays(P, R, gamma=0.95, max_steps=100)
        tuiplay.sweep(world, [mine, "sarsa"], alpha=[0.1, 0.5], runs=30).plot()

    world: a name, a file, an environment, or what `from_arrays` or `from_table` gives.
    algo: a name, a .py file or a function such as `mine`; `tuiplay new FILE.py` writes one with
        notes. SARSA by default, unless the world names another.
    settings: those of `tuiplay run --help`, with _ for -, and `lam` for --lambda. A matrix of
        features goes to `from_arrays`.
    episodes, steps: the budget of each run; 500 episodes if neither is given.
    measures: any of "reward", "optimal", "regret", "error" and "weighted_error", for
        `Result.measure`.
    keep: "runs" (arrays for each run), "log" (the same, at episodes spread over a log axis),
        "curves" (means by episode) or "summary".
    evaluate_every: also judge the greedy policy after every so many episodes.
    jobs: threads; all cores by default. With an executor, how many workers to keep supplied.
    compiled: force compiled or interpreted code. The results are the same.
    progress: called with the share of the work done.
    """
    if _is_matrix(settings.get("features")):
        raise ValueError("a matrix of features goes with the world: from_arrays(P, R, features=X)")
    sizes = {"episodes": episodes, "steps": steps, "runs": runs, "evaluate_every": evaluate_every}
    plan = make_plan(world, algo, keep=keep, measures=measures, **sizes, **settings)
    return Job(plan, jobs, executor, compiled).run(progress)


def _is_matrix(value: Any) -> bool:
    rows = isinstance(value, list) and any(map(is_several, value))
    return rows or getattr(value, "ndim", 0) == 2


def overflow_words(result: Result) -> str:
    return (
        f"the values of {result.setup.algorithm.name} overflowed in {result.overflowed_runs} of "
        f"{result.runs} runs: {result.setup.overflow_advice}"
    )
