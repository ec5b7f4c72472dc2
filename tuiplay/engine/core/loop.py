"""The one stepping loop. It can stop after any step and go on later, interpreted or compiled."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from tuiplay.engine.core.agent import NO_ACTION, Core, action_count, choose
from tuiplay.engine.core.chance import MASK, Chance
from tuiplay.engine.storage import Aside, Fixed, Saved, Vector, zeros
from tuiplay.records import mutable

Learn = Callable[[Any, int, int, float, int, bool, bool], int | None]


@dataclass(slots=True)
class Transition:
    S: int = 0
    A: int = 0
    R: float = 0.0
    S2: int = 0
    terminated: bool = False
    truncated: bool = False
    fell: bool = False
    explored: bool = False


@mutable
class Environment:
    """What the loop steps. A subclass writes at least `start` and `step`."""

    _: KW_ONLY
    states: int
    steady: Fixed[bool] = True
    """Whether it need not be told its `age`."""
    phase: Saved[int] = 0
    cut: Fixed[bool] = False
    """Whether it has truncated the episode itself, at the latest step."""
    true_values: Vector[float] = field(default_factory=lambda: zeros(0))
    """Those of a bandit's arms, as they are now. Other worlds have none."""

    def renew(self, seed: int, run: int) -> None:
        """Be as at the start of that run."""
        self.phase = 0

    def start(self, chance: Chance) -> int:
        raise NotImplementedError

    def step(self, chance: Chance, last: Transition) -> None:
        """Fill in what follows from `last.S` and `last.A`."""
        raise NotImplementedError

    def age(self, steps: int) -> None:
        """Change as it does after so many steps."""


@mutable
class Probe:
    """What the loop reports to. This one takes no notice, and so costs nothing."""

    def moved(self, run: "Run") -> None:
        """After each action, and before the rule learns from it."""

    def read(self, run: "Run", row: int) -> None:
        """Write a figure into that row."""

    def stops(self, run: "Run") -> bool:
        return False

    def restart(self, blank: Any) -> None:
        """Be as at the start of a run."""


@mutable
class Ledger:
    """One row for each finished episode, until the owner collects them."""

    returns: Vector[float]
    lengths: Vector[int]
    falls: Vector[int]
    rows: int = 0


@mutable
class Run:
    """One agent in one world."""

    agent: Saved[Core]
    world: Environment
    ledger: Ledger
    watch: Probe
    measures: Probe
    last: Saved[Transition] = field(default_factory=Transition)
    checked: Fixed[bool] = False
    """Whether the rule is a user's, which may get anything wrong."""
    probed: Fixed[bool] = False
    """Whether either probe takes any notice."""
    continuous: Fixed[bool] = False
    """Whether the world has a `point` in place of states, which the agent's `path` numbers."""
    naming: Fixed[bool] = False
    """Whether the rule may keep such states, and so gets their names in place of their rows."""
    by_episode: bool = True
    """Whether the measures are read at each episode's end."""

    state: Saved[int] = 0
    action: Saved[int] = NO_ACTION
    """The action that the rule has already chosen for `state`."""
    episode_return: Saved[float] = 0.0
    episode_start: Saved[int] = 0
    episode_falls: Saved[int] = 0
    episodes: Saved[int] = 0
    truncations: Saved[int] = 0

    until_step: int = 0
    until_episode: int = 0
    spare: Aside[dict[str, Any]] = field(default_factory=dict)
    """State that an earlier rule left and a later one may want, as in a snapshot."""


def advance(run: Run, learn: Learn) -> None:
    """Act and learn until `until_step`, `until_episode` or a condition that is watched for."""
    while run.agent.steps < run.until_step and run.episodes < run.until_episode:
        move(run)
        digest(run, learn)
        if run.probed and run.watch.stops(run):
            return


def move(run: Run) -> None:
    """Take one action, and leave what happened in `run.last`."""
    agent, last = run.agent, run.last
    # The masks change nothing, but tell the compiler that these are never negative indices.
    S = run.state & MASK
    A = run.action
    if A == NO_ACTION:
        A = _offered(run, S, choose(agent, name_of(run, S) if run.naming else S))
    A &= MASK
    last.S, last.A = S, A
    run.world.step(agent.chance, last)
    if run.continuous:
        last.S2 = agent.path.extend(run.world.point)  # type: ignore[attr-defined]
    elif agent.counting:
        agent.visits[S, A] += 1
    agent.steps += 1
    late = agent.steps - run.episode_start >= agent.max_steps and not agent.planning
    last.truncated = (late or run.world.cut) and not last.terminated
    run.state, run.action = last.S2, NO_ACTION
    run.episode_return += last.R
    run.episode_falls += last.fell
    if run.probed:
        run.watch.moved(run)
        run.measures.moved(run)
    if not run.world.steady:
        run.world.age(agent.steps)


def digest(run: Run, learn: Learn) -> int:
    """Learn from `run.last`. Returns the next action, if the rule has chosen one."""
    last = run.last
    S, S2 = last.S, last.S2
    if run.naming:
        S, S2 = name_of(run, S), name_of(run, S2)
    chosen = learn(run.agent, S, last.A, last.R, S2, last.terminated, last.truncated)
    A2 = run.action = NO_ACTION if last.terminated else _offered(run, last.S2, chosen)
    if last.terminated or last.truncated:
        end_episode(run)
        begin_episode(run)
    return A2


def begin_episode(run: Run) -> None:
    agent = run.agent
    agent.forget_episode()
    agent.begin_episode(run.episodes)
    S = run.state = int(agent.first_state(run.world.start(agent.chance)))
    if run.checked and not 0 <= S < len(agent.action_counts):
        raise IndexError("first_state returned a state that the world does not have")
    if run.continuous:
        S = run.state = agent.path.begin(run.world.point)  # type: ignore[attr-defined]
    run.action = _offered(run, S, agent.first_action(name_of(run, S) if run.naming else S))
    run.episode_return, run.episode_start, run.episode_falls = 0.0, agent.steps, 0


def end_episode(run: Run) -> None:
    ledger, row = run.ledger, run.ledger.rows
    ledger.rows += 1
    run.episodes += 1
    run.truncations += run.last.truncated
    ledger.returns[row] = run.episode_return
    ledger.lengths[row] = run.agent.steps - run.episode_start
    ledger.falls[row] = run.episode_falls
    run.watch.read(run, row)
    if run.by_episode:
        run.measures.read(run, row)


def name_of(run: Run, S: int) -> int:
    agent: Any = run.agent
    name: int = agent.path.name(S, agent.steps + run.episodes)
    return name


def _offered(run: Run, S: int, chosen: int | None) -> int:
    if chosen is None:
        return NO_ACTION
    if run.checked:
        if isinstance(chosen + 0, float):
            raise TypeError("the rule returned a value, where an action or nothing is expected")
        if not 0 <= chosen < action_count(run.agent, S):
            raise IndexError("the rule returned an action that the next state does not offer")
    return int(chosen)
