"""A policy that is learned directly, as a softmax of preferences, beside a critic's values."""

import math

import numpy as np

from tuiplay.engine.core.agent import Core
from tuiplay.engine.core.declarations import LIKE_Q, derived, per_state, setting
from tuiplay.engine.core.journal import Update, aside, note
from tuiplay.engine.core.record import Record
from tuiplay.engine.core.sums import Term, given, number
from tuiplay.engine.parts.policies import softmax
from tuiplay.engine.parts.values import gain_of
from tuiplay.engine.storage import Vector
from tuiplay.engine.world import World


class Actor(Core):
    """`Q` holds the preferences H."""

    alpha: float = setting(
        0.5,
        "α critic",
        "Step size of the values V.",
        high=1,
        above_low=True,
        stops=(0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1),
        sweep="0.1:1:0.1",
    )
    policy_alpha: float = setting(
        0.05,
        "α actor",
        "Step size of the preferences H.",
        high=100,
        stops=(0, *(float(f"{k}e{power}") for power in range(-6, 0) for k in (1, 2, 5)), 1),
        sweep="0.001 0.002 0.005 0.01 0.02 0.05 0.1",
    )
    lean: float = setting(
        0.0,
        "lean",
        "How much H prefers each state's first action at the start.",
        low=-100,
        high=100,
        stops=(-3, -2, -1, 0, 1, 2, 3),
        everyday=False,
        needs=(("features", "table", "groups"),),
    )
    lean_applies: bool = derived(lambda c: c.algorithm.uses("lean", c.settings))
    V: Vector[float] = per_state(LIKE_Q)

    def behaviour(self, S: int, chances: Vector[float]) -> None:
        softmax(self, S, 1.0, chances)

    def value(self, S: int) -> float:
        return self.V[S]

    def step_size(self, S: int, A: int) -> float:
        return self.policy_alpha

    def begin_episode(self, finished: int) -> None:
        if self.steps == 0 and self.lean != 0 and self.lean_applies:
            for S in range(len(self.action_counts)):
                self.Q[S, 0] = self.initial_q + self.lean


def cautious_step(world: World) -> float:
    """A policy α that whole returns will not swamp. It is smaller the more of them can pile up."""
    mdp, defaults = world.mdp, world.defaults
    on_the_way = float(world.stepped)
    if not (world.stepped or world.bandit):
        on_the_way = np.abs(mdp.reward[~mdp.terminated]).max(initial=0)
    gamma, limit = (defaults.get(k, getattr(Core, k).default) for k in ("gamma", "max_steps"))
    steps = 1 / max(1 - gamma, 1 / limit)
    return float(f"{0.1 / max(1.0, steps * math.sqrt(on_the_way)):.1g}")


@aside
def note_actor(agent: Actor, S: int, discount: float, pi: float) -> None:
    """For `explain_actor`: γᵗ, and the chance of the action that was taken."""
    note(agent, "actor", (discount, pi))
    note(agent, "gain", gain_of(agent.Q, S))


def explain_actor(step: Record, own: Update, name: str = "H") -> str:
    """`own` is the update of the action that was taken."""
    discount, pi = own.notes["actor"]
    size = given(step.settings.policy_alpha) * given(discount)
    change = _with_gain(size, own) * number(own.error) * (given(1) - given(pi))
    return f"{name} ← {(number(own.before) + change).giving(own.after).worked}"


def explain_critic(step: Record, own: Update, target: Term) -> str:
    """From the note "critic", which begins with V before the update and ends with V after it."""
    before, _, after = own.notes["critic"]
    size, error = _with_gain(given(step.settings.alpha), own), target - number(before)
    if (worked := number(before) + size * error).giving(after) is not worked:
        return f"V went from {number(before)} to {number(after)}."
    return f"V ← {number(before)} + {size} × [ {error} ] = {number(after)}"


def _with_gain(size: Term, own: Update) -> Term:
    """With dense features, a step moves a value x · x times as far."""
    gain = own.notes.get("gain", 1.0)
    return size if gain == 1 else size * given(gain)
