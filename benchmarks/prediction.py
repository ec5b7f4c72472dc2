"""TD prediction beside loops written for one experiment, in steps per CPU second on one core.

The loops keep nothing but V, unless the row says that both sides measure the error.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import njit

import tuiplay

REPEATS = 7


@njit
def walk(states: int, left: float, episodes: int, runs: int, measured: bool) -> int:
    taken, errors = 0, np.zeros(episodes)
    true = left + (1 - left) * np.arange(states + 2) / (states + 1)
    for _ in range(runs):
        v = np.full(states + 2, (left + 1) / 2)
        v[0] = v[-1] = 0.0
        for episode in range(episodes):
            state = (states + 1) // 2
            while 0 < state <= states:
                following = state + 1 if np.random.random() < 0.5 else state - 1
                reward = 1.0 if following > states else left if following == 0 else 0.0
                v[state] += 0.1 * (reward + v[following] - v[state])
                state = following
                taken += 1
            if measured:
                squares = 0.0
                for each in range(1, states + 1):
                    squares += (v[each] - true[each]) ** 2
                errors[episode] += np.sqrt(squares / states)
    return taken if errors.sum() >= 0 else 0


@njit
def cliff(moves: np.ndarray, rewards: np.ndarray, episodes: int, runs: int) -> int:
    taken = 0
    for _ in range(runs):
        v = np.zeros(48)
        for _ in range(episodes):
            state = 36
            while state != 47:
                action = np.random.randint(4)
                following = moves[state, action]
                v[state] += 0.1 * (rewards[state, action] + v[following] - v[state])
                state = following
                taken += 1
    return taken


def ours(world: str, episodes: int, runs: int, **more: Any) -> int:
    sizes: dict[str, Any] = {"episodes": episodes, "runs": runs, "keep": "curves"}
    return tuiplay.run(world, "td", jobs=1, compiled=True, **sizes, **more).steps


def rate(work: Callable[[], int]) -> float:
    begun = time.process_time()
    return work() / (time.process_time() - begun)


def main() -> None:
    mdp, long = tuiplay.load_world("cliff").mdp, "random-walk,states=19,left=-1"
    tables = mdp.next_state.astype(np.int32).reshape(48, 4), mdp.reward.reshape(48, 4)
    rows: dict[str, tuple[Callable[[], int], Callable[[], int]]] = {
        "5-state walk": (
            partial(ours, "random-walk", 100, 40_000),
            partial(walk, 5, 0.0, 100, 40_000, False),
        ),
        "the same, with the error": (
            partial(ours, "random-walk", 100, 40_000, measures=["error"]),
            partial(walk, 5, 0.0, 100, 40_000, True),
        ),
        "19-state walk": (
            partial(ours, long, 100, 4000),
            partial(walk, 19, -1.0, 100, 4000, False),
        ),
        "cliff, at random": (partial(ours, "cliff", 100, 64), partial(cliff, *tables, 100, 64)),
    }
    print("| TD(0), M steps/s | tuiplay | Numba loop | × |\n|---|---|---|---|")
    for name, pair in rows.items():
        a, b = np.max([[rate(work) for work in pair] for _ in range(REPEATS)], axis=0)
        print(f"| {name} | {a / 1e6:.0f} | {b / 1e6:.0f} | {a / b:.2f} |")


if __name__ == "__main__":
    main()
