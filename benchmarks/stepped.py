"""`tuiplay.run` on environments with no table, beside bare Python loops that do the same SARSA.

Rates are steps per second of CPU time, and include all of the call but compiling. The ways take
turns, and each figure is the median over five rounds. Of the bare loops, only "ties" shares a tie
among actions as tuiplay does. The others take the first, which is less work.
"""

import random
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.wrappers import TransformReward

import tuiplay

ALPHA, EPSILON, GAMMA = 0.1, 0.1, 0.99


class Yard:
    """About the cheapest world that anyone writes."""

    n_actions, n_states = 4, 25

    def reset(self) -> tuple[int, dict[str, Any]]:
        self.row, self.column = 4, 0
        return 20, {}

    def step(self, action: int) -> tuple[int, int, bool, bool, dict[str, Any]]:
        down, right = ((-1, 0), (1, 0), (0, -1), (0, 1))[action]
        self.row = min(4, max(0, self.row + down))
        self.column = min(4, max(0, self.column + right))
        state = 5 * self.row + self.column
        return state, -10 if state == 12 else -1, state == 4, False, {}


def wrapped(identifier: str) -> Any:
    return TransformReward(gymnasium.make(identifier), lambda reward: 2 * reward)


def any_best(q: Any) -> Any:
    best = np.flatnonzero(q == q.max())
    return best[0] if len(best) == 1 else np.random.choice(best)


def with_ties(env: Any, shape: tuple[int, ...], episodes: int) -> int:
    return with_numpy(env, shape, episodes, any_best)


def with_numpy(
    env: Any, shape: tuple[int, ...], episodes: int, best: Any = np.ndarray.argmax
) -> int:
    """As tutorials do it."""
    Q, steps = np.zeros(shape), 0

    def act(S: Any) -> int:
        return np.random.randint(shape[-1]) if np.random.rand() < EPSILON else int(best(Q[S]))

    for _ in range(episodes):
        S, over = env.reset()[0], False
        A = act(S)
        while not over:
            S2, R, terminated, truncated, _ = env.step(A)
            A2 = act(S2)
            Q[S][A] += ALPHA * (R + GAMMA * Q[S2][A2] * (not terminated) - Q[S][A])
            S, A, over, steps = S2, A2, terminated or truncated, steps + 1
    return steps


def with_lists(env: Any, shape: tuple[int, ...], episodes: int) -> int:
    """As lean as Python gets."""
    *states, actions = shape
    keys = np.ndindex(*states) if states[1:] else range(states[0])
    Q, steps, draw = {key: [0.0] * actions for key in keys}, 0, random.random
    for _ in range(episodes):
        row, over = Q[env.reset()[0]], False
        A = int(draw() * actions) if draw() < EPSILON else row.index(max(row))
        while not over:
            S2, R, terminated, truncated, _ = env.step(A)
            onward = Q[S2]
            A2 = int(draw() * actions) if draw() < EPSILON else onward.index(max(onward))
            row[A] += ALPHA * ((R if terminated else R + GAMMA * onward[A2]) - row[A])
            row, A, over, steps = onward, A2, terminated or truncated, steps + 1
    return steps


def with_tuiplay(env: Any, _: object, episodes: int, compiled: bool = False) -> int:
    settings = {"alpha": ALPHA, "epsilon": EPSILON, "gamma": GAMMA}
    return tuiplay.run(env, "sarsa", episodes=episodes, compiled=compiled, **settings).steps


def with_kernel(env: Any, shape: object, episodes: int) -> int:
    return with_tuiplay(env, shape, episodes, compiled=True)


WORLDS: dict[str, tuple[Callable[[], Any], tuple[int, ...], int]] = {
    "Blackjack": (lambda: gymnasium.make("Blackjack-v1"), (32, 11, 2, 2), 10_000),
    "FrozenLake, wrapped": (lambda: wrapped("FrozenLake-v1"), (16, 4), 3000),
    "CliffWalking, wrapped": (lambda: wrapped("CliffWalking-v1"), (48, 4), 1500),
    "Taxi, wrapped": (lambda: wrapped("Taxi-v4"), (500, 6), 200),
    "a light class": (Yard, (25, 4), 20_000),
}


def rate(way: Callable[..., int], env: Any, shape: tuple[int, ...], episodes: int) -> float:
    begun = time.process_time()
    return way(env, shape, episodes) / (time.process_time() - begun)


def main() -> None:
    ways = with_ties, with_numpy, with_lists, with_tuiplay, with_kernel
    print(f"{'':22}{'episodes':>9}{'ties':>9}{'argmax':>9}{'lists':>9}", end="")
    print("   interpreted ÷ each      compiled ÷ each")
    for name, (make, shape, most) in WORLDS.items():
        with_kernel(make(), (), 1)
        for episodes in (most // 10, most):
            rates = np.array([[rate(w, make(), shape, episodes) for w in ways] for _ in range(5)]).T
            bare, ours = rates[:3], rates[3:]
            figures = [f"{each:9,.0f}" for each in (episodes, *np.median(bare, axis=1))]
            figures += (f"{each:7.2f}" for each in np.median(ours[:, None] / bare, axis=2).flat)
            print(f"{name:22}{''.join(figures)}", flush=True)


if __name__ == "__main__":
    main()
