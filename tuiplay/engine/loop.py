"""The one stepping loop. It can stop after any step and go on later, interpreted or compiled."""

from dataclasses import dataclass

from tuiplay.engine.agent import NO_ACTION, Agent, action_count
from tuiplay.engine.algorithm import Learn
from tuiplay.engine.chance import MASK
from tuiplay.engine.dynamics import Dynamics, sample_outcome, sample_reward, sample_start
from tuiplay.engine.policy import choose, max_q
from tuiplay.engine.schedules import Schedule, episode_epsilon
from tuiplay.engine.storage import Fixed, Vector

TRAIL = 256
ON_FALL, ON_EXPLORE, ON_ROUTE = 1, 2, 4


@dataclass(slots=True)
class Ledger:
    """One row for each finished episode, until the owner collects them."""

    returns: Vector[float]
    lengths: Vector[int]
    falls: Vector[int]
    discounted: Vector[float]
    rows: int = 0


@dataclass(slots=True)
class Watch:
    """What only a live learner needs."""

    on: Fixed[bool]
    trail: Vector[int]
    """A ring of the latest states that the agent left, indexed by step."""
    route_states: Vector[int]
    route_marks: Vector[int]
    initial_q: float = 0.0
    discounted: float = 0.0
    discount: float = 1.0
    last_fall_step: int = -1
    last_fall_state: int = 0
    last_fall_action: int = 0
    stop_on: int = 0
    stopped: bool = False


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


@dataclass(slots=True)
class Run:
    """One agent in one world."""

    agent: Agent
    world: Dynamics
    schedule: Schedule
    ledger: Ledger
    watch: Watch
    last: Transition
    checked: Fixed[bool] = False
    """Whether the rule is a user's, which may get anything wrong."""
    max_steps: int = 0

    state: int = 0
    action: int = NO_ACTION
    """The action that the rule has already chosen for `state`."""
    episode_return: float = 0.0
    episode_start: int = 0
    episode_falls: int = 0
    episodes: int = 0
    truncations: int = 0

    until_step: int = 0
    until_episode: int = 0


def advance(run: Run, learn: Learn) -> None:
    """Act and learn until `until_step`, `until_episode` or a condition that is watched for."""
    while run.agent.steps < run.until_step and run.episodes < run.until_episode:
        move(run)
        digest(run, learn)
        if run.watch.on and run.watch.stop_on and should_stop(run):
            run.watch.stopped = True
            return


def move(run: Run) -> None:
    """Take one action, and leave what happened in `run.last`."""
    agent, world, last = run.agent, run.world, run.last
    # The masks change nothing, but tell the compiler that these are never negative indices.
    S = run.state & MASK
    A = (choose(agent, S) if run.action == NO_ACTION else run.action) & MASK
    outcome = sample_outcome(world, agent.chance, S, A)
    agent.steps += 1
    last.S, last.A, last.S2 = S, A, world.next_state[outcome]
    last.R = sample_reward(world, agent.chance, outcome)
    last.terminated, last.fell = world.terminated[outcome], world.fell[outcome]
    last.truncated = agent.steps - run.episode_start >= run.max_steps and not last.terminated
    run.state, run.action = last.S2, NO_ACTION
    run.episode_return += last.R
    run.episode_falls += last.fell
    if agent.counting:
        agent.visits[S, A] += 1
    if world.changing and agent.steps >= world.phase_ends[world.phase]:
        world.phase += 1
    if run.watch.on:
        _watch_move(run)


def digest(run: Run, learn: Learn) -> int:
    """Learn from `run.last`. Returns the next action, if the rule has chosen one."""
    last = run.last
    chosen = learn(run.agent, last.S, last.A, last.R, last.S2, last.terminated, last.truncated)
    A2 = run.action = NO_ACTION if last.terminated else _next_action(run, chosen)
    if last.terminated or last.truncated:
        end_episode(run)
        begin_episode(run)
    return A2


def begin_episode(run: Run) -> None:
    agent = run.agent
    agent.epsilon = episode_epsilon(run.schedule, run.episodes)
    agent.window.length = agent.traces.length = 0
    run.state, run.action = sample_start(run.world, agent.chance), NO_ACTION
    run.episode_return, run.episode_start, run.episode_falls = 0.0, agent.steps, 0
    if run.watch.on:
        run.watch.discounted, run.watch.discount = 0.0, 1.0


def _next_action(run: Run, chosen: int | None) -> int:
    if chosen is None:
        return NO_ACTION
    if run.checked:
        if isinstance(chosen + 0, float):
            raise TypeError("learn returned a value, where an action or nothing is expected")
        if not 0 <= chosen < action_count(run.agent, run.last.S2):
            raise IndexError("learn returned an action that the next state does not offer")
    return int(chosen)


def end_episode(run: Run) -> None:
    ledger, row = run.ledger, run.ledger.rows
    ledger.rows += 1
    run.episodes += 1
    run.truncations += run.last.truncated
    ledger.returns[row] = run.episode_return
    ledger.lengths[row] = run.agent.steps - run.episode_start
    ledger.falls[row] = run.episode_falls
    if run.watch.on:
        ledger.discounted[row] = run.watch.discounted


def _watch_move(run: Run) -> None:
    watch, last, step = run.watch, run.last, run.agent.steps
    last.explored = run.agent.explored
    watch.trail[(step - 1) & (TRAIL - 1)] = last.S
    watch.discounted += watch.discount * last.R
    watch.discount *= run.agent.gamma
    if last.fell:
        watch.last_fall_step, watch.last_fall_state, watch.last_fall_action = step, last.S, last.A


def greedy_mark(run: Run, S: int) -> int:
    """A number that changes with the greedy actions in S, and when their value is first learned."""
    top = max_q(run.agent, S)
    mark = int(top == run.watch.initial_q)
    for A in range(action_count(run.agent, S)):
        mark = (mark * 3 + (run.agent.Q[S, A] == top)) & MASK
    return mark


def should_stop(run: Run) -> bool:
    watch = run.watch
    if watch.stop_on & ON_ROUTE:
        for k in range(len(watch.route_states)):
            if greedy_mark(run, watch.route_states[k]) != watch.route_marks[k]:
                return True
    fall = watch.stop_on & ON_FALL != 0 and run.last.fell
    return fall or (watch.stop_on & ON_EXPLORE != 0 and run.last.explored)
