"""The record of one step, and of what was learned from it."""

from dataclasses import dataclass, field

from tuiplay.engine.core.agent import NO_ACTION, Core, action_count
from tuiplay.engine.core.declarations import Context
from tuiplay.engine.core.journal import Journal, Update
from tuiplay.engine.core.loop import Run, Transition, digest
from tuiplay.engine.core.record import Record
from tuiplay.engine.core.settings import Settings
from tuiplay.engine.parts.values import StateValues
from tuiplay.simulation.places import Places
from tuiplay.simulation.taxi import names_in


@dataclass(frozen=True, slots=True)
class Step:
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    truncated: bool
    next_action: int | None
    """The A′ in the target. None where the rule uses none, or waits for the driver's."""
    exploratory: bool
    """Whether the action was not a greedy one when it was chosen."""
    fell: bool
    learned: tuple[Record, ...] = field(repr=False)
    """Usually this step's update. When driving it may be the last step's, both, or neither."""
    point: tuple[float, ...] | None = None
    next_point: tuple[float, ...] | None = None
    """In a continuous world, what `state` and `next_state` stand for."""

    @property
    def updates(self) -> tuple[Update, ...]:
        return tuple(update for record in self.learned for update in record.updates)


def point_of(run: Run, S: int) -> tuple[float, ...] | None:
    return tuple(run.agent.path.point(S)) if run.continuous else None  # type: ignore[attr-defined]


def learn_on_record(run: Run, context: Context) -> Record:
    """Learn from the latest transition, and keep all the numbers that went into it."""
    agent, t, journal = run.agent, run.last, Journal()
    last = Transition(t.S, t.A, t.R, t.S2, t.terminated, t.truncated, t.fell, t.explored)
    values = tuple([float(agent.Q[last.S2, A]) for A in range(action_count(agent, last.S2))])
    agent.target(last.S2, agent.chances)
    chances, before = tuple(agent.chances.tolist()[: len(values)]), float(agent.Q[last.S, last.A])  # type: ignore[attr-defined]
    rule, settings, gamma = context.algorithm, context.settings, agent.gamma
    if rule.source is not None:  # It may have changed its settings itself.
        given = vars(settings).items()
        settings = Settings(
            **{k: getattr(agent, k, v) if type(v) in (int, float) else v for k, v in given}
        )
    expected = 0.0 if rule.own_policy else float(agent.expected(last.S2))
    V = agent.V if isinstance(agent, StateValues) else None
    v, next_v = (0.0, 0.0) if V is None else (float(V[last.S]), float(V[last.S2]))
    agent.recording, agent.journal = True, journal
    try:
        A2 = int(digest(run, rule.learn))
    finally:
        agent.recording, agent.journal = False, None
    after = float(agent.Q[last.S, last.A])
    if not (journal.updates or rule.plans) and after != before:
        written = Update(
            last.S, last.A, before, after - before, 1.0, after, notes={"written": True}
        )
        journal.updates.append(written)
    if not journal.updates and V is not None and (after := float(V[last.S])) != v:
        journal.updates.append(
            Update(last.S, NO_ACTION, v, after - v, 1.0, after, 1.0, "V", {"written": True})
        )
    onward = dict.fromkeys(("sarsa", "expected-sarsa", "q-learning"), 0.0)
    if rule.own_policy or rule.differential:
        onward = {}  # The three usual rules would not have acted like this.
    elif not last.terminated:
        onward["sarsa"] = values[_peek(agent, last.S2) if A2 == NO_ACTION else A2]
        onward["expected-sarsa"] = expected
        onward["q-learning"] = max(values)
    return Record(
        transition=last,
        next_action=None if A2 == NO_ACTION else A2,
        next_values=values,
        next_chances=chances,
        targets={name: last.R + gamma * value for name, value in onward.items()},
        updates=tuple(journal.updates),
        notes=journal.notes,
        settings=settings,
        world=Places.of(run, context.world) if run.continuous else names_in(context.world),
        next_v=next_v,
    )


def _peek(agent: Core, S: int) -> int:
    """The action that the policy is about to choose in S."""
    chance = agent.chance
    kept = chance.a, chance.b, chance.c, chance.counter, agent.explored
    action = agent.act(S)
    chance.a, chance.b, chance.c, chance.counter, agent.explored = kept
    return action
