"""Three ways that people run SARSA on the cliff without tuiplay, in steps per second.

All use 500-episode runs, α = 0.5, ε = 0.1, random tie-breaking and one core, and record nothing.
"""

import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import tuiplay

START, GOAL, EPISODES = 36, 47, 500


def best_rate(work: Callable[[], float], repeats: int = 3) -> float:
    """`work` returns the steps that it took."""

    def rate() -> float:
        begun = time.perf_counter()
        return work() / (time.perf_counter() - begun)

    return max(rate() for _ in range(repeats))


def tables() -> tuple[np.ndarray, np.ndarray]:
    mdp = tuiplay.load_world("cliff").mdp
    return mdp.next_state.astype(np.int32).reshape(48, 4), mdp.reward.reshape(48, 4)


def with_gymnasium() -> float:
    """As tutorials do it."""
    import gymnasium

    env = gymnasium.make("CliffWalking-v1")

    def act(values: np.ndarray) -> int:
        explore = np.random.random() < 0.1
        return (
            np.random.randint(4)
            if explore
            else np.random.choice(np.flatnonzero(values == values.max()))
        )

    def one_run() -> int:
        q, taken = np.zeros((48, 4)), 0
        for _ in range(EPISODES):
            state, _ = env.reset()
            action, ended = act(q[state]), False
            while not ended:
                following, reward, ended, *_ = env.step(action)
                chosen = act(q[following])
                q[state, action] += 0.5 * (reward + q[following, chosen] - q[state, action])
                state, action = following, chosen
                taken += 1
        return taken

    return best_rate(one_run)


def with_numba() -> float:
    """A loop written for this one experiment."""
    from numba import njit

    @njit
    def act(q: np.ndarray, state: int) -> int:
        if np.random.random() < 0.1:
            return np.random.randint(4)
        chosen, highest, equal = 0, q[state, 0], 1
        for action in range(1, 4):
            value = q[state, action]
            if value > highest:
                chosen, highest, equal = action, value, 1
            elif value == highest:
                equal += 1
                if np.random.random() * equal < 1:
                    chosen = action
        return chosen

    @njit
    def many_runs(moves: np.ndarray, rewards: np.ndarray, runs: int) -> int:
        taken = 0
        for _ in range(runs):
            q = np.zeros((48, 4))
            for _ in range(EPISODES):
                state, action = START, act(q, START)
                while state != GOAL:
                    following = moves[state, action]
                    chosen = act(q, following)
                    error = rewards[state, action] + q[following, chosen] - q[state, action]
                    q[state, action] += 0.5 * error
                    state, action = following, chosen
                    taken += 1
        return taken

    many_runs(*tables(), 1)
    return best_rate(lambda: many_runs(*tables(), 2000))


def with_c() -> float:
    """The same in C at -O3 -march=native: about the limit for scalar code."""
    moves, rewards = (",".join(map(str, table.ravel())) for table in tables())
    source = Path(__file__).with_name("yardstick.c")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "yardstick")
        flags = ["-O3", "-march=native", f"-DMOVES={moves}", f"-DREWARDS={rewards}"]
        subprocess.run(["cc", *flags, source, "-o", program], check=True)
        return best_rate(lambda: int(subprocess.check_output([program])))
