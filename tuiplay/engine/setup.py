"""Making a run from a world, an algorithm and settings, and applying new ones to it."""

from collections.abc import Sequence

import numpy as np

from tuiplay.engine.agent import FOLLOW_BEHAVIOUR, Agent
from tuiplay.engine.algorithm import Algorithm
from tuiplay.engine.chance import reseed
from tuiplay.engine.dynamics import dynamics_of
from tuiplay.engine.loop import TRAIL, Ledger, Run, Transition, Watch, begin_episode, greedy_mark
from tuiplay.engine.schedules import Schedule, episode_epsilon
from tuiplay.engine.settings import EPSILON_SCHEDULES, Settings
from tuiplay.engine.storage import INDEX, array, view, widened, zeros
from tuiplay.engine.world import World


def new_run(
    world: World, algorithm: Algorithm, settings: Settings, index: int = 0, *, live: bool = False
) -> Run:
    """Run number `index` of the settings' seed, at the start of its first episode."""
    mdp = world.mdp
    agent = Agent(
        Q=view(np.where(mdp.available, settings.initial_q, -np.inf)),
        Q1=zeros((0, mdp.actions)),
        Q2=zeros((0, mdp.actions)),
        visits=zeros((mdp.states, mdp.actions), np.int64),
        action_counts=view(mdp.action_counts, INDEX),
        actions=mdp.actions,
        ragged=mdp.ragged,
    )
    watch = Watch(live, zeros(TRAIL, INDEX), zeros(0, INDEX), zeros(0, INDEX))
    run = Run(agent, dynamics_of(world), Schedule(), new_ledger(0), watch, Transition())
    configure(run, algorithm, settings)
    take_over(run, algorithm)
    reseed(agent.chance, settings.seed, index)
    begin_episode(run)
    return run


def new_ledger(rows: int, live: bool = False) -> Ledger:
    whole = zeros(rows, np.int64), zeros(rows, np.int32)
    return Ledger(zeros(rows), *whole, zeros(rows * live))


def configure(run: Run, algorithm: Algorithm, settings: Settings) -> None:
    """Apply settings, and make room for the memory that the algorithm needs."""
    agent = run.agent
    for name in ("alpha", "gamma", "n", "lam", "planning_steps", "kappa", "temperature"):
        setattr(agent, name, getattr(settings, name))
    target = settings.target_epsilon
    agent.target_epsilon = FOLLOW_BEHAVIOUR if target is None else target
    agent.trace = settings.trace == "accumulating"
    agent.softmax = settings.exploration == "softmax"
    agent.epsilon_by_visits = settings.epsilon_schedule == "visits"
    agent.alpha_by_visits = settings.alpha_schedule == "visits"
    agent.alpha_power = settings.alpha_power
    run.checked = algorithm.source is not None
    wanted = (
        agent.epsilon_by_visits or agent.alpha_by_visits or "visits" in (algorithm.source or "")
    )
    agent.counting = wanted or run.watch.on
    run.max_steps = settings.max_steps
    run.schedule = Schedule(
        kind=EPSILON_SCHEDULES.index(settings.epsilon_schedule),
        initial=settings.epsilon,
        floor=settings.epsilon_floor,
        decay=settings.epsilon_decay,
        episodes=settings.epsilon_episodes,
    )
    agent.epsilon = episode_epsilon(run.schedule, run.episodes)
    _make_room(run, algorithm, settings)
    _expose(run)


def take_over(run: Run, algorithm: Algorithm) -> None:
    """Let an algorithm start from the present Q, with nothing pending."""
    agent = run.agent
    agent.window.length = agent.traces.length = 0
    q = array(agent.Q)
    twin = q if algorithm.reads & {"Q1", "Q2"} else q[:0]
    agent.Q1, agent.Q2 = view(twin.copy()), view(twin.copy())
    _expose(run)


def watch_route(run: Run, states: Sequence[int], initial_q: float) -> None:
    run.watch.initial_q, run.watch.route_states = initial_q, view(states, INDEX)
    run.watch.route_marks = view([greedy_mark(run, S) for S in states], INDEX)


def _expose(run: Run) -> None:
    """Users expect `Q[S].max()` to work, so their rules get NumPy arrays, not memoryviews."""
    for name in ("Q", "Q1", "Q2", "visits"):
        table = array(getattr(run.agent, name))
        setattr(run.agent, name, table if run.checked else table.data)


def _make_room(run: Run, algorithm: Algorithm, settings: Settings) -> None:
    agent, world = run.agent, run.world
    pairs = world.states * world.actions

    def reserve(part: object, size: int, *names: str) -> None:
        for name in names:
            setattr(part, name, widened(getattr(part, name), size))

    if "window" in algorithm.reads:
        bounded = "n" in algorithm.reads and not run.checked
        steps = min(settings.n, settings.max_steps) if bounded else settings.max_steps
        reserve(agent.window, max(steps, agent.window.length + 1), "S", "A", "R", "G")
    if "traces" in algorithm.reads:
        reserve(agent.traces, pairs, "S", "A", "z")
    if "model" in algorithm.reads:
        model = agent.model
        model.stochastic, model.noisy = world.branching or world.noisy, world.noisy
        extras = model.extras + len(world.reward) if model.stochastic else 0
        reserve(model, world.states, "seen_states", "tried_counts")
        reserve(model, pairs, "tried_actions", "last_tried", "total")
        reserve(model, pairs + extras, "R", "S2", "terminated", "count", "link")
