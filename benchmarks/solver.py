"""`tuiplay.solve` beside QuantEcon's DiscreteDP, on random sparse worlds. CPU milliseconds.

QuantEcon is no dependency: `pip install quantecon` adds its column. It gets its fastest method, of
value iteration and modified policy iteration with several k, at an error of 1e-6.
"""

import importlib.util
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

import tuiplay

SHAPES = [(states, 3, 3, 0.95) for states in (1000, 4000, 10_000, 100_000)]
SHAPES += [(10_000, 3, 3, gamma) for gamma in (0.5, 0.9, 0.99, 0.999)]
SHAPES += [(10_000, 2, 2, 0.95), (10_000, 10, 3, 0.95), (10_000, 3, 10, 0.95), (1000, 50, 20, 0.95)]
METHODS = [{"method": "vi"}, *({"method": "mpi", "k": k} for k in (3, 5, 10, 20))]


def timed(work: Callable[[], Any]) -> float:
    begun = time.process_time()
    work()
    return 1e3 * (time.process_time() - begun)


def random_model(states: int, actions: int, outcomes: int) -> tuple[Any, Any]:
    """A row of P and a reward for each state and action."""
    rng, pairs = np.random.default_rng(0), states * actions
    chances = rng.dirichlet(np.ones(outcomes), pairs).ravel()
    places = np.repeat(np.arange(pairs), outcomes), rng.integers(states, size=pairs * outcomes)
    return sparse.csr_matrix((chances, places), (pairs, states)), rng.random(pairs)


def first_solve(world: Any, gamma: float) -> Any:
    """With nothing kept from an earlier one."""
    phase = replace(world.phases[0], mdp=replace(world.mdp))
    return tuiplay.solve(replace(world, phases=(phase,)), gamma=gamma).v


def rivals(P: Any, R: Any, gamma: float) -> list[Callable[[], Any]]:
    if not importlib.util.find_spec("quantecon"):
        return []
    pairs = np.divmod(np.arange(len(R)), len(R) // P.shape[1])
    problem = importlib.import_module("quantecon.markov").DiscreteDP(R, P, gamma, *pairs)
    methods = METHODS[gamma > 0.9 :]  # Value iteration is then many times slower.
    return [partial(problem.solve, epsilon=2e-6, max_iter=10**6, **each) for each in methods]


def row(states: int, actions: int, outcomes: int, gamma: float) -> str:
    P, R = random_model(states, actions, outcomes)
    world = tuiplay.from_arrays([P[a::actions] for a in range(actions)], R.reshape(states, -1))
    v = first_solve(world, gamma)
    bound = abs((R + gamma * (P @ v)).reshape(states, -1).max(axis=1) - v).max() / (1 - gamma)
    works = [partial(first_solve, world, gamma), *rivals(P, R, gamma)]
    rounds = [list(map(timed, works)) for _ in range(3 if states > 10_000 else 12)]
    ours, *theirs = np.min(rounds, axis=0)
    beside = f"{min(theirs):.1f} | {min(theirs) / ours:.1f}×" if theirs else " | "
    return (
        f"| {states:,} | {actions} | {outcomes} | {gamma} | {bound:.0e} | {ours:.1f} | {beside} |"
    )


if __name__ == "__main__":
    print("| States | Actions | Outcomes | γ | Error bound | tuiplay | QuantEcon | Ratio |")
    print("|---" * 8 + "|")
    for shape in SHAPES:
        print(row(*shape), flush=True)
