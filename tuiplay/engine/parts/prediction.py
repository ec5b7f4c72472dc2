"""Agents that are given a policy, and only find out what it is worth."""

from typing import Any

from tuiplay.engine.core.agent import Core, action_count, visits_to
from tuiplay.engine.core.chance import below, uniform
from tuiplay.engine.core.declarations import Context, derived, setting
from tuiplay.engine.core.journal import note
from tuiplay.engine.core.policy_setting import OPTIMAL, RANDOM, PolicySetting
from tuiplay.engine.core.record import Record
from tuiplay.engine.core.settings import FOLLOW, Settings
from tuiplay.engine.core.sums import given
from tuiplay.engine.parts.base import needs_counts
from tuiplay.engine.parts.values import StateValues, Stepping, scheduled_alpha
from tuiplay.engine.storage import Fixed, Table, Vector, view

POLICY = PolicySetting(
    "policy", RANDOM, "policy π", "The policy whose values it finds.", choices=(RANDOM, OPTIMAL)
)
BEHAVIOUR = PolicySetting(
    "behaviour",
    FOLLOW,
    "behaviour",
    "The policy that it acts by, if that is another.",
    choices=(FOLLOW, RANDOM, OPTIMAL),
)


def behaviour_in(settings: Settings) -> str:
    behaviour: str = getattr(settings, "behaviour", FOLLOW)
    return settings.policy if behaviour == FOLLOW else behaviour


def _pi(context: Context) -> Any:
    from tuiplay.engine.given import chances_of

    return view(chances_of(context.world, context.settings.policy, context.settings.gamma))


def behaviour_chances(context: Context) -> Any:
    from tuiplay.engine.given import covering

    settings = context.settings
    return view(covering(context.world, settings.policy, behaviour_in(settings), settings.gamma))


class GivenPolicy(Core):
    """It has the setting `policy`, which is its target and, by default, its behaviour."""

    pi: Table[float] = derived(_pi, POLICY)
    """π(A | S)"""

    def behaviour(self, S: int, chances: Vector[float]) -> None:
        self.target(S, chances)

    def target(self, S: int, chances: Vector[float]) -> None:
        for A in range(action_count(self, S)):
            chances[A] = self.pi[policy_row(self, S), A]


def policy_row(agent: GivenPolicy, S: int) -> int:
    """In a continuous world the policy is random, and so the same in every row."""
    return min(S, len(agent.pi) - 1)


class Following(StateValues, GivenPolicy):
    """V, γ, and a policy that it follows."""

    b: Table[float] = derived(behaviour_chances)
    """b(A | S)"""
    at_random: bool = derived(lambda c: behaviour_in(c.settings) == RANDOM)
    off_policy: Fixed[bool] = derived(lambda c: behaviour_in(c.settings) != c.settings.policy)
    counting: Fixed[bool] = derived(needs_counts)

    def act(self, S: int) -> int:
        self.explored, count = False, action_count(self, S)
        if count == 1:
            return 0
        if self.at_random:
            return below(self.chance, count)
        draw, last = uniform(self.chance), 0
        for A in range(count):
            if self.b[S, A] > 0 and draw >= 0:
                draw, last = draw - self.b[S, A], A
        return last

    def behaviour(self, S: int, chances: Vector[float]) -> None:
        for A in range(action_count(self, S)):
            chances[A] = self.b[policy_row(self, S), A]


class PredictingAgent(Following, Stepping):
    """And a step size α."""

    alpha: float = setting(0.1)

    def step_size(self, S: int, A: int) -> float:
        if self.plain or not self.alpha_schedule:
            return self.alpha
        return scheduled_alpha(self, visits_to(self, S))


class OffPolicyAgent(PredictingAgent):
    """It has the setting `behaviour` too, so its rule must weigh by `ratio`."""

    b: Table[float] = derived(behaviour_chances, BEHAVIOUR)


def ratio(agent: Following, S: int, A: int) -> float:
    """ρ = π(A | S) / b(A | S). If b is 0, as a driver's may be, so is ρ."""
    if not agent.off_policy:
        return 1.0
    pi, b = agent.pi[S, A], agent.b[S, A]
    rho = pi / b if b else 0.0
    if agent.recording:
        note(agent, "ratio", (pi, b, rho))
    return rho


def explain_rho(step: Record, action: str = "this action") -> list[str]:
    if "ratio" not in step.notes:
        return []
    pi, b, rho = map(given, step.notes["ratio"])
    if not b.value:
        return [f"The behaviour would never take {action} (b = 0), so its ρ counts as 0."]
    return [f"{action.capitalize()} has ρ = π / b = {pi / b} = {rho}"]
