"""Steps per second beside the yardsticks, for every algorithm that acts, and the solver's times."""

import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from yardsticks import best_rate, with_c, with_gymnasium, with_numba

import tuiplay
from tuiplay.engine.core.algorithm import Algorithm, built_ins
from tuiplay.engine.mdp import MDP
from tuiplay.engine.world import Phase, World
from tuiplay.rules.fit import lacking
from tuiplay.rules.starter import write_starter
from tuiplay.worlds.building import build_world
from tuiplay.worlds.mazes import random_maze


def rate(
    world: Any, algo: str, repeats: int = 3, jobs: int = 1, compiled: bool = True, **sizes: Any
) -> float:
    run = partial(tuiplay.run, world, algo, jobs=jobs, compiled=compiled)
    run(episodes=1)
    return best_rate(lambda: run(**sizes).steps, repeats)


def headline() -> None:
    gymnasium, numba, c = with_gymnasium(), with_numba(), with_c()
    big = {"episodes": 500, "runs": 20_000}
    print("| | M steps/s | × Numba loop | × C |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        write_starter(own := str(Path(folder, "mine.py")), "sarsa")
        rows = {
            "Gymnasium yardstick": gymnasium,
            "Numba yardstick": numba,
            "C yardstick": c,
            "SARSA": rate("cliff", "sarsa", **big),
            "SARSA, two cores": rate("cliff", "sarsa", jobs=2, **big),
            "SARSA, 100-episode runs": rate("cliff", "sarsa", episodes=100, runs=50_000),
            "Q-learning": rate("cliff", "q-learning", **big),
            "Expected SARSA": rate("cliff", "expected-sarsa", **big),
            "Double Q-learning": rate("cliff", "double-q", **big),
            "SARSA in your own file": rate("cliff", own, **big),
            "SARSA, interpreted": rate("cliff", "sarsa", compiled=False, episodes=500, runs=10),
        }
    for name, steps in rows.items():
        print(f"| {name} | {steps / 1e6:.3g} | {steps / numba:.2f} | {steps / c:.2f} |")
    print(
        f"\nInterpreted: {rows['SARSA, interpreted'] / gymnasium:.1f} × the Gymnasium yardstick\n"
    )


def maze(side: int, **keys: Any) -> World:
    return build_world({"map": "\n".join(random_maze(side, side, 0)), **keys}, "maze")


def every_algorithm() -> None:
    """Planners take no steps, and bandits.py has the rules that fit none of these worlds."""
    cliff, lake = map(tuiplay.load_world, ("cliff", "frozen-lake"))
    jobs = [(cliff, 500, 300), (lake, 500, 1000), (maze(100), 100, 8)]

    def cell(rule: Algorithm, world: World, episodes: int, runs: int) -> str:
        if lacking(rule, world):
            return "–"
        if rule.follows:  # At random, an episode may be hundreds of times as long.
            runs = runs if world is lake else 4
        return f"{rate(world, rule.name, 2, episodes=episodes, runs=runs) / 1e6:.1f}"

    print("| M steps/s | cliff | frozen-lake | 100×100 maze |\n|---|---|---|---|")
    for rule in built_ins():
        if not (rule.plans or all(lacking(rule, world) for world, *_ in jobs)):
            print(f"| {rule.name} | " + " | ".join(cell(rule, *job) for job in jobs) + " |")


def random_world(states: int) -> World:
    """Three actions of three outcomes each, leading anywhere."""
    rng, size = np.random.default_rng(0), 9 * states
    never = np.zeros(size, bool)
    mdp = MDP(
        start=np.eye(1, states)[0],
        action_counts=np.full(states, 3),
        first=np.arange(0, size + 1, 3),
        next_state=rng.integers(0, states, size).astype(np.uint32),
        probability=rng.dirichlet(np.ones(3), 3 * states).ravel(),
        reward=np.repeat(rng.random(3 * states), 3),
        noise=np.zeros(size),
        terminated=never,
        fell=never,
    )
    return World("random", (Phase(0, mdp),), (("a", "b", "c"),))


def solver() -> None:
    field = ["." * 99 + "G", *["." * 100] * 98, "S" + "." * 99]
    worlds = {
        "cliff": "cliff",
        "gym:Taxi-v4": tuiplay.load_world("gym:Taxi-v4"),
        "100×100 maze, slip 2/3": maze(100, slip="2/3"),
        "100×100 open field, slip 2/3": build_world(
            {"map": "\n".join(field), "slip": "2/3"}, "field"
        ),
        "316×316 maze, slip 2/3": maze(316, slip="2/3"),
    }
    rows = [(name, world, 1.0) for name, world in worlds.items()]
    rows += [(f"{n:,} random sparse states", random_world(n), 0.95) for n in (1000, 10**4, 10**5)]
    print("\n| solve, ms | γ | ε = 0 | ε = 0.1 |\n|---|---|---|---|")
    for name, world, gamma in rows:
        times = [1e3 / best_rate(partial(solve_once, world, each, gamma)) for each in (0, 0.1)]
        print(f"| {name} | {gamma:g} | {times[0]:.1f} | {times[1]:.1f} |")


def solve_once(world: Any, epsilon: float, gamma: float) -> int:
    return int(tuiplay.solve(world, epsilon=epsilon, gamma=gamma).q.size > 0)


def simulation() -> None:
    def milliseconds(name: str, work: Any) -> None:
        begun = time.perf_counter()
        work()
        print(f"| {name} | {1e3 * (time.perf_counter() - begun):.1f} |")

    print("\n| Simulation | ms |\n|---|---|")
    sim = tuiplay.Simulation()
    milliseconds("10,000 calls of step()", lambda: [sim.step() for _ in range(10_000)])
    sim.run_steps(10**7)
    milliseconds("run_steps(100 million)", lambda: sim.run_steps(10**8))
    milliseconds("then rewind(1)", lambda: sim.rewind(1))
    milliseconds("rewind(1) again", lambda: sim.rewind(1))
    milliseconds("rewind(50 million)", lambda: sim.rewind(5 * 10**7))
    with tempfile.TemporaryDirectory() as folder:
        milliseconds("save", lambda: sim.save(Path(folder, "a.tuiplay")))
        milliseconds("load", lambda: tuiplay.Simulation.load(Path(folder, "a.tuiplay")))


if __name__ == "__main__":
    headline()
    every_algorithm()
    solver()
    simulation()
