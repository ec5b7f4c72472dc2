"""The usual mistakes, each as a change to a sound way. Of two that fit, the earlier is named."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from tuiplay.checker.rules import following as by
from tuiplay.checker.rules.variations import Change, changed, quirk
from tuiplay.checker.rules.way import Moment, Way

MOST_CONSTANTS = 7
BORROWED = "max-for-next-action", "sample-for-max", "mean-for-max"
"""Another rule's target, which is a mistake only where a certain rule was asked for."""


def _onward(value: Callable[[Moment, list[float]], float]) -> Change:
    return {"onward": lambda x, row: [value(x, row)]}


def _weights(value: Callable[[float, list[float], float, int], float]) -> Change:
    """An expectation from ε, the values, their max, and their number."""
    return {"onward": lambda x, q: [value(e, q, max(q), len(q)) for e in x.epsilons()]}


def _here(x: Moment) -> list[float]:
    return x.before[x.t.S]


ANY: dict[str, list[Change]] = {
    "past-the-end": [
        {"ends": lambda t: replace(t, terminated=False, truncated=t.terminated or t.truncated)},
    ],
    "time-out-as-end": [
        {"ends": lambda t: replace(t, terminated=t.terminated or t.truncated, truncated=False)},
        {"ends": lambda t: replace(t, terminated=t.truncated, truncated=t.terminated)},
    ],
    "inverted-end": [
        {"ends": lambda t: replace(t, terminated=not t.terminated)},
        {"ends": lambda t: replace(t, terminated=not (t.terminated or t.truncated))},
    ],
    "missing-gamma": [{"settings": {"gamma": 1.0}}],
    "missing-alpha": [{"settings": {"alpha": 1.0}}],
}
# In a form, q is the old value, a is α, g is the discount and v is the value of what follows.
FORMS: dict[str, list[Change]] = {
    "assigned-not-added": [{"form": lambda q, a, R, g, v: a * (R + g * v - q)}],
    "misplaced-bracket": [
        {"form": lambda q, a, R, g, v: a * (R + g * v)},
        {"form": lambda q, a, R, g, v: a * R + g * v},
        {"form": lambda q, a, R, g, v: q + a * (R + g * (v - q))},
        {"form": lambda q, a, R, g, v: q + a * (g * (R + v) - q)},
    ],
    "subtracted-twice": [{"form": lambda q, a, R, g, v: (1 - a) * q + a * (R + g * v - q)}],
    "wrong-sign": [
        {"form": lambda q, a, R, g, v: q - a * (R + g * v - q)},
        {"form": lambda q, a, R, g, v: q + a * (R + g * v + q)},
        {"form": lambda q, a, R, g, v: q + a * (R - g * v - q)},
    ],
    "out-of-bounds": [
        {"form": lambda q, a, R, g, v: q + a * (R + g * v)},
        {"form": lambda q, a, R, g, v: 2 * q + a * (R + g * v - q)},
    ],
    "swapped-weights": [{"form": lambda q, a, R, g, v: a * q + (1 - a) * (R + g * v)}],
}
TARGETS: dict[str, list[Change]] = {
    "max-for-next-action": [_onward(lambda x, q: max(q))],
    "sample-for-max": [{"onward": by.sampled}],
    "mean-for-max": [{"onward": by.expected}],
    "same-action": [_onward(lambda x, q: q[x.t.A])],
    "argmax-for-max": [_onward(lambda x, q: q.index(max(q)))],
    "wrong-values": [
        _onward(lambda x, q: min(q)),
        _onward(lambda x, q: sum(q) / len(q)),
        _onward(lambda x, q: sum(q)),
        _onward(lambda x, q: max(_here(x))),
        _onward(lambda x, q: max(map(max, x.before))),
        _onward(lambda x, q: q[_here(x).index(max(_here(x)))]),
        {"onward": lambda x, q: by.sampled(x, _here(x))},
        {"onward": lambda x, q: by.expected(x, _here(x))},
    ],
    "other-action": [{"onward": lambda x, q: q}],
}
EXPECTATIONS: dict[str, list[Change]] = {
    "epsilon-not-divided": [
        _weights(lambda e, q, top, n: (1 - e) * top + e * sum(q)),
        _weights(lambda e, q, top, n: (1 - e) * top + e * (sum(q) - top)),
        _weights(lambda e, q, top, n: (1 - e + e / n) * top + e * (sum(q) - top)),
    ],
    "ties-not-shared": [
        _weights(lambda e, q, top, n: (1 - e) * top * q.count(top) + e * sum(q) / n)
    ],
    "wrong-probabilities": [
        _weights(lambda e, q, top, n: (1 - e) * top + e * (sum(q) - top) / n),
        _weights(lambda e, q, top, n: (1 - e + e / n) * top),
    ],
    "assigned-not-added": [
        _weights(lambda e, q, top, n: (e / n + (1 - e) * (q[-1] == top)) * q[-1])
    ],
    "inverted-epsilon": [_weights(lambda e, q, top, n: e * top + (1 - e) * sum(q) / n)],
}
RETURNS: dict[str, list[Change]] = {
    "lost-tail": [
        quirk("lost tail"),
        quirk("lost tail", "kept"),
        quirk("lost tail", "kept at a time-out"),
    ],
    "steps-kept": [quirk("kept")],
    "last-visit": [quirk("last visit")],
    "assigned-not-added": [{"rewards": lambda Rs, k, g: g ** (len(Rs) - k - 1) * Rs[-1]}],
    "wrong-return": [
        {"rewards": lambda Rs, k, g: Rs[k]},
        {"rewards": lambda Rs, k, g: sum(g**i * R for i, R in enumerate(Rs))},
        {"rewards": lambda Rs, k, g: sum(g**i * R for i, R in enumerate(Rs[k::-1]))},
        {"rewards": lambda Rs, k, g: sum(g**i * R for i, R in enumerate(Rs[k:][::-1]))},
        {"rewards": lambda Rs, k, g: sum(g**i * R for i, R in enumerate(Rs[k + 1 :]))},
    ],
}
ONE_STEP = {"last-step-skipped": [quirk("lost tail")], "wrong-state": [quirk("next state")]}
TRACES = {
    "traces-kept": [quirk("kept"), quirk("kept at a time-out")],
    "trace-decay": [
        quirk("no γ in decay"),
        quirk("no λ in decay"),
        quirk("no γ in decay", "no λ in decay"),
        quirk("fades first"),
    ],
    "traces-not-cut": [quirk("never cuts")],
    "assigned-not-added": [quirk("assigns"), quirk("assigns all")],
}
TWO_TABLES = {"one-table": [quirk("one table")], "same-roles": [quirk("same roles")]}
PLANNING = {
    "past-the-end": [quirk("model never ends")],
    "time-out-as-end": [quirk("model ends at a time-out")],
    "real-for-remembered": [quirk("real reward"), quirk("real S′")],
}
BUILT_IN: dict[str, list[Change]] = {"lost-tail": [{"ends": lambda t: replace(t, truncated=False)}]}


def mistakes(way: Way) -> Iterator[Change]:
    groups = {
        by.by_returns: [FORMS, TARGETS, ONE_STEP if way.settings.get("n") == 1 else RETURNS],
        by.by_traces: [TRACES, FORMS, TARGETS],
        by.by_two_tables: [FORMS, TWO_TABLES],
        by.by_planning: [PLANNING, FORMS, TARGETS],
        by.by_built_in: [BUILT_IN],
    }
    for group in (ANY, *[EXPECTATIONS] * (way.onward is by.expected), *groups[way.follow]):  # type: ignore[index]
        for cause, changes in group.items():
            # To look up one action where the max or the mean is due is to sample.
            sampling = cause == "other-action" and way.onward is not by.sampled
            name = "sample-for-max" if sampling else cause
            yield from (each | {"causes": (name,)} for each in changes)


def in_one_branch(way: Way) -> Iterator[Way]:
    """An update is often written twice, for the end and for other steps, and one may be wrong."""
    for each in mistakes(way):
        for at_end in (True, False) * ("form" in each or each["causes"] == ("missing-alpha",)):
            yield changed(way, each, {"branch": (at_end, way)})


def own_constants(way: Way, numbers: list[float]) -> Iterator[Change]:
    """Numbers from the file's text in place of settings, the fewest first."""
    shares = [each for each in numbers if 0 < each < 1][:MOST_CONSTANTS]
    counts: list[float] = [each for each in numbers if isinstance(each, int) and 1 < each <= 1000]
    values = {"alpha": shares, "gamma": [*shares, 1.0], "lam": shares, "kappa": shares}
    values |= {"epsilon": shares * (way.onward is by.expected)}
    values |= dict.fromkeys(("n", "planning_steps"), counts[:MOST_CONSTANTS])
    names = [name for name in values if name in way.rule.settings]
    picks = product(*([None, *values[name]] for name in names))
    found = ({k: v for k, v in zip(names, each, strict=True) if v is not None} for each in picks)
    for settings in sorted(filter(None, found), key=len):
        yield {"settings": settings, "causes": ("own-constants",)}
