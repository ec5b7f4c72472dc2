"""What every agent has, and the hooks by which the loop, the screen and the solver ask it."""

import math
from collections.abc import Collection

from tuiplay.engine.core.chance import Chance, uniform
from tuiplay.engine.core.declarations import (
    LIKE_Q,
    Context,
    Declared,
    derived,
    part,
    setting,
    table,
)
from tuiplay.engine.core.journal import Journal, aside, note
from tuiplay.engine.core.settings import NEAR_ONE
from tuiplay.engine.storage import INDEX, Aside, Fixed, Table, Vector, view, zeros

NO_ACTION = -1
NOT_YET = -2


class Undecided(BaseException):
    """The rule has asked for an action that the driver has yet to take."""


def is_plain(context: Context) -> bool:
    names = "exploration", "epsilon_schedule", "alpha_schedule"
    return not {"softmax", "visits"} & set(map(vars(context.settings).get, names))


class Core(Declared):
    """It acts greedily and averages its samples, unless a subclass says otherwise."""

    gamma: float = setting(
        1.0, "γ discount", "Discount.", high=1, stops=NEAR_ONE, sweep="0.8:1:0.02"
    )
    initial_q: float = setting(
        0.0,
        "initial Q",
        "Every value at the start.",
        low=-1e9,
        high=1e9,
        stops=(-100, -50, -20, -10, -1, 0, 1, 10, 100),
        sweep="-50:10:10",
        everyday=False,
    )
    max_steps: int = setting(
        10_000,
        "max steps",
        "An episode is truncated after this many steps.",
        low=1,
        high=10**7,
        stops=(10, 20, 50, 100, 200, 500, 1000, 10_000, 100_000),
        everyday=False,
    )
    seed: int = setting(
        0, "seed", "Seed of the random numbers.", high=2**63 - 1, stops=(), everyday=False
    )

    Q: Table[float] = table(LIKE_Q)
    """Action values; −inf where a state does not offer the action."""
    visits: Table[int] = table(0)
    """How often each action has been taken, the latest step included."""
    chance: Chance = part(Chance)
    steps: int = 0
    explored: bool = False
    """Whether the latest choice was not a greedy one."""

    action_counts: Vector[int] = derived(lambda c: view(c.world.mdp.action_counts, INDEX))
    actions: int = derived(lambda c: c.world.mdp.actions)
    width: Fixed[int] = derived(lambda c: 0 if c.world.mdp.ragged else c.world.mdp.actions)
    """How many actions every state offers; 0 if they differ."""
    counting: Fixed[bool] = derived(lambda _: True)
    """Whether `visits` is kept."""
    planning: Fixed[bool] = derived(lambda _: False)
    """Whether an episode is a sweep over the states, which no step limit cuts short."""
    approximating: Fixed[bool] = derived(lambda c: c.approximating)
    """Whether Q, and all that is declared like it, is `Linear`."""
    only_v: Fixed[bool] = derived(lambda c: c.algorithm.only_v)
    plain: Fixed[bool] = derived(is_plain)
    """Whether there is neither softmax nor a schedule by visits, which would slow every step."""
    greedy_target: bool = derived(lambda c: c.algorithm.greedy_target)
    chances: Vector[float] = derived(lambda c: zeros(c.world.mdp.actions))
    """Room for a policy's probabilities in one state."""
    undisturbed: bool = derived(lambda _: False)
    """Whether `learn` finds `chances` as `act` left them, as in a batch of a built-in's runs."""
    dictated: Fixed[int] = derived(lambda _: NO_ACTION)
    """The action that a driving user has picked in place of the policy."""
    recording: Fixed[bool] = derived(lambda _: False)
    journal: Aside[Journal | None] = derived(lambda _: None)

    def act(self, S: int) -> int:
        """An action of the behaviour policy."""
        self.behaviour(S, self.chances)
        draw, total = uniform(self.chance), 0.0
        for A in range(action_count(self, S)):
            total += abs(self.chances[A])
        if total > 0 and abs(total - 1) > 1e-6:  # Values that have overflowed give 0 or NaN.
            raise ValueError("the probabilities that behaviour writes must sum to 1")
        return sample(self, S, draw)

    def behaviour(self, S: int, chances: Vector[float]) -> None:
        """Write the probability of each action."""
        near_greedy(self, S, 0.0, chances)

    def target(self, S: int, chances: Vector[float]) -> None:
        """The same for the policy whose values it learns."""
        if self.greedy_target:
            near_greedy(self, S, 0.0, chances)
        else:
            self.behaviour(S, chances)

    def value(self, S: int) -> float:
        """V(S) under the target policy."""
        return max_q(self, S) if self.greedy_target else self.expected(S)

    def expected(self, S: int) -> float:
        self.target(S, self.chances)
        total = 0.0
        for A in range(action_count(self, S)):
            total += self.chances[A] * self.Q[S, A]
        return total

    def step_size(self, S: int, A: int) -> float:
        return 1.0 / max(1, self.visits[S, A])

    def has_overflowed(self, S: int) -> bool:
        overflowed = False
        for A in range(action_count(self, S)):
            overflowed |= not math.isfinite(self.Q[S, A])
        return overflowed

    def begin_episode(self, finished: int) -> None:
        """Called after so many episodes, once the last one's state has been forgotten."""

    def first_state(self, S: int) -> int:
        """Where an episode starts, if not in the world's S. That needs a world with a table."""
        return S

    def first_action(self, S: int) -> int | None:
        """An episode's first action, if it is not the policy's to choose."""
        return None

    def configured(self, finished: int, changed: Collection[str]) -> None:
        """Called when these settings have been written. It is never compiled."""

    def pending(self) -> list[int]:
        """The states whose updates still wait. It is never compiled."""
        return []


def action_count(agent: Core, S: int) -> int:
    """State S offers the actions 0 up to this number."""
    return agent.width if agent.width else agent.action_counts[S]


def visits_to(agent: Core, S: int) -> int:
    """How often any action has been taken in S."""
    total = 0
    for A in range(action_count(agent, S)):
        total += agent.visits[S, A]
    return total


def sample(agent: Core, S: int, draw: float) -> int:
    """The action on which a draw from [0, 1) falls, with `agent.chances` laid end to end."""
    last = 0
    for A in range(action_count(agent, S)):
        if agent.chances[A] > 0:
            draw, last = draw - agent.chances[A], A
            if draw < 0:
                break
    return last


def max_q(agent: Core, S: int) -> float:
    """maxₐ Q(S, a)"""
    top = agent.Q[S, 0]
    for A in range(1, action_count(agent, S)):
        value = agent.Q[S, A]
        top = value if value > top else top
    if agent.recording:
        note(agent, "max Q", top)
    return top


def count_equal(agent: Core, values: Table[float], S: int, value: float) -> int:
    count = 0
    for A in range(action_count(agent, S)):
        count += values[S, A] == value
    return count


def near_greedy(agent: Core, S: int, epsilon: float, chances: Vector[float]) -> None:
    """Write the probabilities of the ε-greedy policy, which shares its choice among ties."""
    top, count = max_q(agent, S), action_count(agent, S)
    greedy = (1.0 - epsilon) / max(1, count_equal(agent, agent.Q, S, top))
    for A in range(count):
        chances[A] = epsilon / count + (greedy if agent.Q[S, A] == top else 0.0)


def choose(agent: Core, S: int) -> int:
    """An action from the behaviour policy, or the driver's."""
    agent.explored = True  # Unless `act` knows better.
    A = agent.act(S) if agent.dictated == NO_ACTION else agent.dictated
    if agent.recording:
        _note_choice(agent, A)
    if agent.explored and agent.counting:
        if not 0 <= A < action_count(agent, S):
            raise IndexError("act returned an action that the state does not offer")
        agent.explored = agent.Q[S, A] < max_q(agent, S)
    return A


@aside
def _note_choice(agent: Core, A: int) -> None:
    if A == NOT_YET:
        raise Undecided
    note(agent, "chosen", A)
