"""Dyna's model of the world, made only of what the agent has seen."""

from collections.abc import Callable, Mapping
from typing import Any

from tuiplay.engine.agent import Agent, Model, action_count
from tuiplay.engine.chance import below, uniform
from tuiplay.engine.journal import note
from tuiplay.engine.record import Record, counted
from tuiplay.engine.sums import Term, number


def observe(agent: Agent, S: int, A: int, R: float, S2: int, terminated: bool) -> None:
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


def imagine_untried(agent: Agent, S: int) -> None:
    """Model each action never tried in S as staying put for no reward."""
    model = agent.model
    if model.tried_counts[S] < action_count(agent, S):
        for A in range(action_count(agent, S)):
            if model.count[S * agent.actions + A] == 0:
                _list_pair(agent, S, A)
                _write(model, S * agent.actions + A, 0.0, S, False, 1)


def recall(agent: Agent) -> tuple[int, int, float, int, bool]:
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


def steps_since_tried(agent: Agent, S: int, A: int) -> int:
    return agent.steps - agent.model.last_tried[S * agent.actions + A]


def forget_model(agent: Agent) -> None:
    model = agent.model
    for k in range(model.seen):
        S = model.seen_states[k]
        model.tried_counts[S] = 0
        for pair in range(S * agent.actions, (S + 1) * agent.actions):
            model.count[pair] = model.total[pair] = model.last_tried[pair] = 0
    model.seen = model.extras = 0


def _list_pair(agent: Agent, S: int, A: int) -> None:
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
