"""What a learning rule can see and keep."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from tuiplay.engine.chance import Chance
from tuiplay.engine.journal import Journal
from tuiplay.engine.storage import INDEX, Aside, Fixed, Table, Vector, zeros

NO_ACTION = -1
FOLLOW_BEHAVIOUR = -1.0


_floats = partial(zeros, 0)
_indices = partial(zeros, 0, INDEX)
_counts = partial(zeros, 0, np.int64)


@dataclass(slots=True)
class Window:
    """The steps of this episode that still wait for their update, oldest first."""

    S: Vector[int] = field(default_factory=_indices)
    A: Vector[int] = field(default_factory=_indices)
    R: Vector[float] = field(default_factory=_floats)
    G: Vector[float] = field(default_factory=_floats)
    length: int = 0


@dataclass(slots=True)
class Traces:
    """The pairs whose eligibility z has not yet faded."""

    S: Vector[int] = field(default_factory=_indices)
    A: Vector[int] = field(default_factory=_indices)
    z: Vector[float] = field(default_factory=_floats)
    length: int = 0


@dataclass(slots=True)
class Model:
    """Remembered outcomes. Entry S * actions + A starts a chain of that pair's outcomes."""

    seen_states: Vector[int] = field(default_factory=_indices)
    seen: int = 0
    tried_actions: Vector[int] = field(default_factory=_indices)
    tried_counts: Vector[int] = field(default_factory=_indices)
    last_tried: Vector[int] = field(default_factory=_counts)
    total: Vector[int] = field(default_factory=_counts)
    R: Vector[float] = field(default_factory=_floats)
    S2: Vector[int] = field(default_factory=_indices)
    terminated: Vector[bool] = field(default_factory=partial(zeros, 0, bool))
    count: Vector[int] = field(default_factory=_counts)
    link: Vector[int] = field(default_factory=_indices)
    extras: int = 0
    stochastic: Fixed[bool] = False
    noisy: Fixed[bool] = False


@dataclass(slots=True)
class Agent:
    Q: Table[float]
    """Action values; −inf where a state does not offer the action."""
    Q1: Table[float]
    Q2: Table[float]
    """Two more tables, for rules that mention them. Both start as copies of Q."""
    visits: Table[int]
    action_counts: Vector[int]
    actions: Fixed[int]
    ragged: Fixed[bool]
    """Whether some states offer fewer actions."""

    alpha: float = 0.0
    epsilon: float = 0.0
    """ε in this episode, after its schedule."""
    gamma: float = 0.0
    n: int = 0
    lam: float = 0.0
    trace: bool = False
    """Whether traces accumulate."""
    target_epsilon: float = FOLLOW_BEHAVIOUR
    planning_steps: int = 0
    kappa: float = 0.0
    temperature: float = 0.0
    alpha_power: float = 0.0
    softmax: Fixed[bool] = False
    epsilon_by_visits: Fixed[bool] = False
    alpha_by_visits: Fixed[bool] = False
    counting: Fixed[bool] = False

    steps: int = 0
    """Steps so far, over all episodes."""
    explored: bool = False
    """Whether the latest choice was not a greedy one."""
    dictated: Fixed[int] = NO_ACTION
    """The action that a driving user has picked in place of the policy."""
    chance: Chance = field(default_factory=Chance)
    window: Window = field(default_factory=Window)
    traces: Traces = field(default_factory=Traces)
    model: Model = field(default_factory=Model)
    recording: Fixed[bool] = False
    journal: Aside[Journal | None] = None
    """There only during a step that is being recorded."""


def action_count(agent: Agent, S: int) -> int:
    """State S offers the actions 0 up to this number."""
    return agent.action_counts[S] if agent.ragged else agent.actions
