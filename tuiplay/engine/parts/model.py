"""Dyna's model of the world, made only of what the agent has seen."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from tuiplay.engine.core.agent import action_count
from tuiplay.engine.core.chance import below, uniform
from tuiplay.engine.core.declarations import Context, derived, part, setting, vector
from tuiplay.engine.core.journal import note
from tuiplay.engine.core.record import Record, counted
from tuiplay.engine.core.settings import COUNTS, SMALL
from tuiplay.engine.core.sums import Term, number
from tuiplay.engine.parts.base import BaseAgent
from tuiplay.engine.storage import INDEX, Vector, array
from tuiplay.records import mutable


def _states(context: Context, _: object) -> int:
    return context.world.mdp.states


def _pairs(context: Context, _: object) -> int:
    return context.world.mdp.states * context.world.mdp.actions


def _entries(context: Context, model: "Model") -> int:
    outcomes = sum(phase.mdp.outcome_room for phase in context.world.phases)
    return _pairs(context, model) + model.extras + outcomes * _stochastic(context)


def _noisy(context: Context) -> bool:
    return any(phase.mdp.noisy for phase in context.world.phases)


def _stochastic(context: Context) -> bool:
    return _noisy(context) or any(phase.mdp.branching for phase in context.world.phases)


@mutable
class Model:
    """Remembered outcomes. Entry S * actions + A starts a chain of that pair's outcomes."""

    KEPT: ClassVar[bool] = True
    """It outlasts a switch to a rule that has none."""
    seen_states: Vector[int] = vector(_states, 0, dtype=INDEX)
    seen: int = 0
    tried_actions: Vector[int] = vector(_pairs, 0, dtype=INDEX)
    tried_counts: Vector[int] = vector(_states, 0, dtype=INDEX)
    last_tried: Vector[int] = vector(_pairs, 0)
    total: Vector[int] = vector(_pairs, 0)
    R: Vector[float] = vector(_entries)
    S2: Vector[int] = vector(_entries, 0, dtype=INDEX)
    terminated: Vector[bool] = vector(_entries, False)
    count: Vector[int] = vector(_entries, 0)
    link: Vector[int] = vector(_entries, 0, dtype=INDEX)
    extras: int = 0
    stochastic: bool = derived(_stochastic)
    noisy: bool = derived(_noisy)

    def is_sound(self, context: Context) -> bool:
        """For one from a saved file. An index that is out of range may raise IndexError instead."""
        import numpy as np

        if context.world.box:  # Its points have no entries here.
            return self.seen == 0
        mdp = context.world.mdp
        count, link, left = array(self.count), array(self.link), array(self.total).copy()
        pairs, tried_counts = mdp.available.size, array(self.tried_counts)
        actions = array(self.tried_actions).reshape(mdp.available.shape)
        states, places = np.nonzero(np.arange(mdp.actions) < tried_counts[:, None])
        listed = np.sort(states * mdp.actions + actions[states, places])
        seen = np.sort(array(self.seen_states)[: self.seen])
        if not (
            len(left) == pairs
            and self.seen == len(seen)
            and min(self.extras, count.min(), left.min()) >= 0
            and array(self.S2).max() < mdp.states
            and (tried_counts <= mdp.action_counts).all()
            and mdp.offers(states, actions[states, places])
            and np.array_equal(listed, np.flatnonzero(count[:pairs]))
            and np.array_equal(seen, np.flatnonzero(tried_counts))
        ):
            return False
        entry = owner = np.flatnonzero(left)
        while len(entry):  # Each chain must lead onward, and add up to its total.
            left[owner] -= count[entry]
            onward = link[entry] > 0
            following = link[entry][onward]
            if ((following >= pairs + self.extras) | (following <= entry[onward])).any():
                return False
            entry, owner = following, owner[onward]
        return bool((left <= 0).all())


class DynaAgent(BaseAgent):
    planning_steps: int = setting(
        5,
        "planning",
        "Updates from the model for each real step.",
        high=10_000,
        stops=(0, *COUNTS),
        sweep="0:20:2",
    )
    model: Model = part(Model)


class BonusAgent(DynaAgent):
    kappa: float = setting(
        0.001,
        "κ bonus",
        "Weight of Dyna-Q+'s bonus κ√τ.",
        high=100,
        stops=(0, 1e-4, *SMALL[1:9]),
        sweep="0:0.01:0.001",
    )


def observe(agent: DynaAgent, S: int, A: int, R: float, S2: int, terminated: bool) -> None:
    """Model(S, A) ← R, S′. In a stochastic world, count this outcome beside the earlier ones."""
    model, pair = agent.model, S * agent.actions + A
    _list_pair(agent, S, A)
    model.last_tried[pair] = agent.steps
    if not model.stochastic or model.total[pair] == 0:
        model.total[pair], model.link[pair] = 1, 0
        _write(model, pair, R, S2, terminated, 1)
        return
    model.total[pair] += 1
    entry = pair
    while not _matches(model, entry, R, S2, terminated):
        if model.link[entry] == 0:
            extra = len(model.total) + model.extras
            model.extras += 1
            model.link[entry], model.link[extra] = extra, 0
            _write(model, extra, R, S2, terminated, 0)
        entry = model.link[entry]
    model.count[entry] += 1
    model.R[entry] += (R - model.R[entry]) / model.count[entry]


def imagine_untried(agent: DynaAgent, S: int) -> None:
    """Model each action never tried in S as staying put for no reward."""
    model = agent.model
    if model.tried_counts[S] < action_count(agent, S):
        for A in range(action_count(agent, S)):
            if model.count[S * agent.actions + A] == 0:
                _list_pair(agent, S, A)
                _write(model, S * agent.actions + A, 0.0, S, False, 1)


def recall(agent: DynaAgent) -> tuple[int, int, float, int, bool]:
    """S, A, R, S′, terminated: a random state seen, an action tried there, and its outcome."""
    model = agent.model
    S = model.seen_states[below(agent.chance, model.seen)]
    A = model.tried_actions[S * agent.actions + below(agent.chance, model.tried_counts[S])]
    entry = S * agent.actions + A
    if model.stochastic:
        draw = int(uniform(agent.chance) * model.total[entry])
        while draw >= model.count[entry]:
            draw -= model.count[entry]
            entry = model.link[entry]
    if agent.recording:
        note(agent, "R", model.R[entry])
        note(agent, "ended", model.terminated[entry])
    return S, A, model.R[entry], model.S2[entry], model.terminated[entry]


def explain_replays(step: Record, reward: Callable[[Mapping[str, Any]], Term]) -> list[str]:
    """The real step, and the replay that changed most. `reward` is what a replay's notes paid."""
    lines = step.one_step(max(step.next_values))
    if replays := step.updates[1:]:
        most = max(replays, key=lambda each: abs(each.after - each.before))
        target = reward(most.notes)
        if not most.notes["ended"]:
            target += step.gamma * number(most.notes["max Q"])
        lines[1:1] = (
            step.moved(most, target, f"Replay {step.pair(most)}"),
            f"{counted(len(replays), 'replay')}; {step.pair(most)} changed most, by "
            f"{number(most.after - most.before)}.",
        )
    return lines


def steps_since_tried(agent: DynaAgent, S: int, A: int) -> int:
    return agent.steps - agent.model.last_tried[S * agent.actions + A]


def _list_pair(agent: DynaAgent, S: int, A: int) -> None:
    model = agent.model
    if model.count[S * agent.actions + A] > 0:
        return
    if model.tried_counts[S] == 0:
        model.seen_states[model.seen] = S
        model.seen += 1
    model.tried_actions[S * agent.actions + model.tried_counts[S]] = A
    model.tried_counts[S] += 1


def _write(model: Model, entry: int, R: float, S2: int, terminated: bool, count: int) -> None:
    model.R[entry], model.S2[entry], model.terminated[entry] = R, S2, terminated
    model.count[entry] = count


def _matches(model: Model, entry: int, R: float, S2: int, terminated: bool) -> bool:
    # Noisy rewards never repeat, so there an outcome is known by its state and keeps the mean.
    same_place = model.S2[entry] == S2 and model.terminated[entry] == terminated
    return same_place and (model.noisy or model.R[entry] == R)
