"""Plans backward from the values that are most wrong (Sutton and Barto, 8.4).

Q(s, a) ← Q(s, a) + α [r + γ maxₐ Q(s′, a) − Q(s, a)], for the pair at the front of the queue
A pair is queued if that error exceeds θ: the one just tried, and those that lead to s

The target is the mean over the outcomes in the model. Pair number p is s × actions + a.
"""

from typing import Any

from tuiplay.engine.toolkit import (
    DynaAgent,
    Record,
    Vector,
    action_count,
    counted,
    given,
    max_q,
    note,
    number,
    observe,
    setting,
    update,
    vector,
)

TITLE = "Prioritized sweeping"
NEEDS = ("lookup",)
TARGET_POLICY = "greedy"
NONE = -1


def pairs(_: Any, agent: "SweepingAgent") -> int:
    return len(agent.model.total)


def room_for_links(context: Any, agent: "SweepingAgent") -> int:
    """Those that there are, those in a model left by Dyna, and one for each outcome to come."""
    outcomes = sum(phase.mdp.outcome_room for phase in context.world.phases)
    return agent.links + len(agent.model.S2) + outcomes


class SweepingAgent(DynaAgent):
    theta: float = setting(
        0.0001,
        "θ threshold",
        "The error that a pair must exceed to be queued.",
        stops=(0, 1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.1, 1),
    )
    # The queue: a binary heap of pairs, and where in it each pair is.
    heap: Vector[int] = vector(pairs, 0, upto="queued")
    priority: Vector[float] = vector(pairs, upto="queued")
    place: Vector[int] = vector(pairs, NONE)
    queued: int = 0
    # For each state, a linked list of the pairs that have been seen to lead to it.
    newest: Vector[int] = vector(lambda context, _: context.world.mdp.states, NONE)
    source: Vector[int] = vector(room_for_links, 0, upto="links")
    older: Vector[int] = vector(room_for_links, 0, upto="links")
    links: int = 0

    def pending(self) -> list[int]:
        return [int(self.heap[k]) // self.actions for k in range(self.queued)]

    def is_sound(self, context: Any) -> bool:
        """Whether the indices from a saved file can be trusted."""
        places = {p: self.place[p] for p in range(len(self.place)) if self.place[p] != NONE}
        sources = [self.source[k] for k in range(self.links)]
        return (
            len(places) == self.queued
            and places == {self.heap[k]: k for k in range(self.queued)}
            and all(pair >= 0 and self.model.total[pair] for pair in [*places, *sources])
            and all(NONE <= self.newest[s] < self.links for s in range(len(self.newest)))
            and all(NONE <= self.older[k] < k for k in range(self.links))
        )


def learn(
    agent: SweepingAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    if agent.links == 0:
        link_whole_model(agent)
    if not leads_to(agent, S * agent.actions + A, S2):
        link(agent, S * agent.actions + A, S2)
    observe(agent, S, A, R, S2, terminated)
    note(agent, "own", consider(agent, S * agent.actions + A))
    for _ in range(agent.planning_steps):
        if agent.queued == 0:
            break
        pair = pop(agent)
        s = pair // agent.actions
        update(agent, s, pair % agent.actions, expected_target(agent, pair))
        k = agent.newest[s]
        while k != NONE:
            if leads_to(agent, agent.source[k], s):  # The world may have changed since.
                consider(agent, agent.source[k])
            k = agent.older[k]
    note(agent, "queued", agent.queued)


def consider(agent: SweepingAgent, pair: int) -> tuple[float, float]:
    """Queue the pair if its value is far enough from its target. Gives those two."""
    target, Q = expected_target(agent, pair), agent.Q[pair // agent.actions, pair % agent.actions]
    if abs(target - Q) > agent.theta:
        push(agent, pair, abs(target - Q))
    return target, Q


def expected_target(agent: SweepingAgent, pair: int) -> float:
    model, entry, R, onward = agent.model, pair, 0.0, 0.0
    while entry != NONE:
        share = model.count[entry] / model.total[pair]
        R += share * model.R[entry]
        if not model.terminated[entry]:
            onward += share * max_q(agent, model.S2[entry])
        entry = next_outcome(agent, entry)
    note(agent, "model", (R, onward, model.total[pair]))
    return R + agent.gamma * onward


def explain(step: Record) -> list[str]:
    target, Q = map(number, step.notes["own"])
    above = abs((target - Q).value) > step.settings.theta
    own = f"This step's error: {(target - Q).worked}, {'queued' if above else 'within θ'}"
    queue = f"{len(step.updates):,} updated, {step.notes['queued']:,} left"
    if not step.updates:
        why = "planning_steps is 0" if step.notes["queued"] else "the queue is empty"
        return [f"No update: {why}.", own]
    first = step.updates[0]
    R, onward, tries = first.notes["model"]
    lines = [
        step.moved(first, given(R) + step.gamma * number(onward)),
        f"Queue: {step.pair(first)} was first, priority {number(first.notes['first'])}; {queue}.",
        own,
    ]
    means = f"The reward and max Q are the model's means over {counted(tries, 'visit')}."
    return lines + [means] * (tries > 1)


# What leads where.


def next_outcome(agent: SweepingAgent, entry: int) -> int:
    return agent.model.link[entry] if agent.model.link[entry] else NONE


def leads_to(agent: SweepingAgent, pair: int, S2: int) -> bool:
    entry = pair if agent.model.total[pair] else NONE
    while entry != NONE and agent.model.S2[entry] != S2:
        entry = next_outcome(agent, entry)
    return entry != NONE


def link(agent: SweepingAgent, pair: int, S2: int) -> None:
    agent.source[agent.links], agent.older[agent.links] = pair, agent.newest[S2]
    agent.newest[S2] = agent.links
    agent.links += 1


def link_whole_model(agent: SweepingAgent) -> None:
    """It may have taken over from Dyna."""
    model = agent.model
    for k in range(model.seen):
        for A in range(action_count(agent, model.seen_states[k])):
            pair = int(model.seen_states[k]) * agent.actions + A
            entry = pair if model.total[pair] else NONE
            while entry != NONE:
                link(agent, pair, model.S2[entry])
                entry = next_outcome(agent, entry)


# The queue.


def push(agent: SweepingAgent, pair: int, priority: float) -> None:
    """A pair that is queued already keeps the higher of its two priorities."""
    k = agent.place[pair]
    if k == NONE:
        k = agent.queued
        agent.queued += 1
    elif agent.priority[k] >= priority:
        return
    while k > 0 and agent.priority[(k - 1) // 2] < priority:
        parent = (k - 1) // 2
        put(agent, k, agent.heap[parent], agent.priority[parent])
        k = parent
    put(agent, k, pair, priority)


def pop(agent: SweepingAgent) -> int:
    heap, priority, first = agent.heap, agent.priority, agent.heap[0]
    note(agent, "first", priority[0])
    agent.queued -= 1
    k, last = 0, agent.queued
    while 2 * k + 1 < last:
        child = 2 * k + 1
        if child + 1 < last and priority[child + 1] > priority[child]:
            child += 1
        if priority[child] <= priority[last]:
            break
        put(agent, k, heap[child], priority[child])
        k = child
    put(agent, k, heap[last], priority[last])
    agent.place[first] = NONE
    return first


def put(agent: SweepingAgent, k: int, pair: int, priority: float) -> None:
    agent.heap[k], agent.priority[k], agent.place[pair] = pair, priority, k
