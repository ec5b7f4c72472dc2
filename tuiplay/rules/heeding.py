"""Which settings a user's rule would never feel, so that nobody gives or sweeps them in vain."""

from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType

from tuiplay.engine.core.agent import Core, choose
from tuiplay.engine.core.algorithm import COMMON, Algorithm, Unheeded
from tuiplay.engine.core.assembly import declarations
from tuiplay.engine.parts.policies import SCHEDULES, Exploring
from tuiplay.rules.reach import OutOfSight, is_own, may_return_something, reach, set_outright
from tuiplay.rules.sources import HOME

Code = dict[FunctionType, set[str]]
HOOKS = "begin_episode", "first_state", "first_action", "configured"
"""What the loop calls beside `choose` and `learn`."""
SCHEDULING = (
    Exploring.begin_episode,
    Exploring.configured,
    declarations(Exploring)["first_epsilon"].metadata["derived"],
)
"""These read ε only to write it again."""


def unheeded(rule: Algorithm) -> Unheeded:
    with suppress(OutOfSight):
        return _unheeded(rule, reach(rule.agent, _roots(rule)))
    return Unheeded()


def learns_without_policy(rule: Algorithm) -> bool:
    """Whether `learn` may return actions, and neither asks the policy nor reads its settings."""
    if not may_return_something(rule.learn):
        return False
    with suppress(OutOfSight):
        read = set[str]().union(*reach(rule.agent, [rule.learn]).values())
        return "epsilon" in rule.settings and not read & {"act", "epsilon", "temperature"}
    return False


def _roots(rule: Algorithm) -> list[object]:
    agent = rule.agent
    own = (each for kind in agent.__mro__ if kind.__module__ == HOME for each in vars(kind).items())
    roots = [each for name, each in own if name in vars(Core) and callable(each)]
    for field in declarations(agent).values():
        roots += filter(is_own, field.metadata.values())  # As the size of a vector may be.
    return [*roots, rule.learn, choose, *(getattr(agent, name) for name in HOOKS)]


def _unheeded(rule: Algorithm, code: Code) -> Unheeded:
    own = {name for each in filter(is_own, code) for name in code[each]}
    read = {name for each in code if each not in SCHEDULING for name in code[each]}
    if "first_epsilon" in own:
        read.add("epsilon")
    elif "epsilon" not in read:  # Then its schedule changes nothing.
        read -= {name for name in read - own if name.startswith("epsilon_")}
    declared = {k for k, each in declarations(rule.agent).items() if "setting" in each.metadata}
    unread = declared - read - declarations(Core).keys()
    true = {
        "alpha_schedule": "visits" if "alpha_power" in read else "constant",
        "exploration": "softmax" if "temperature" in read else "epsilon-greedy",
        "epsilon_schedule": "constant",
    }
    needs = ((name, other) for name in declared for other, *_ in rule.settings[name].needs)
    despite = (
        (a, b) for a, b in needs if b in unread or (a in own & COMMON.keys() and b not in own)
    )
    changes = {} if "gamma" in read else {"gamma": "it never reads agent.gamma"}
    changes |= {k: f"it sets agent.{k} itself" for k in _overwritten(rule, code) if k in declared}
    values = {key: why for key, why in _bypassed(code, read, own) if key[0] in declared}
    return Unheeded({k: true.get(k) for k in unread}, frozenset(despite), values, changes)


def _bypassed(code: Code, read: set[str], own: set[str]) -> Iterator[tuple[tuple[str, str], str]]:
    """A rule that takes α or ε as plain numbers misses what the engine would make of them."""
    if "alpha" in read and not read & {"alpha_schedule", "alpha_power"}:
        yield ("alpha_schedule", "visits"), "write step_size(agent, S, A) in place of agent.alpha"
    plainly = "it reads agent.epsilon itself, so leave that to choose and expected_q"
    if "epsilon" in own and not own & {"exploration", "temperature"}:
        yield ("exploration", "softmax"), plainly
    if "epsilon" in read and "epsilon_schedule" not in own:
        if "epsilon" in own:
            yield ("epsilon_schedule", "visits"), plainly
        for name in SCHEDULES[1:-1] * (Exploring.begin_episode not in code):
            yield ("epsilon_schedule", name), "call super().begin_episode(finished) in your own"


def _overwritten(rule: Algorithm, code: Code) -> Iterator[str]:
    for setter in filter(is_own, (rule.learn, rule.agent.begin_episode)):
        others = (code[each] for each in filter(is_own, code) if each not in (setter, rule.learn))
        yield from set(set_outright(setter)).difference(*others)
