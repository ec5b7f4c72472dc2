"""Finding out what is wrong with a user's agent, in words that say what to write."""

import inspect
import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import Field, replace
from typing import Any

import numpy as np

from tuiplay.engine.core.agent import Core, action_count
from tuiplay.engine.core.assembly import declarations, settings_of
from tuiplay.engine.core.declarations import LIKE_Q, Context
from tuiplay.engine.core.loop import Run, advance, begin_episode
from tuiplay.engine.core.runs import new_run
from tuiplay.engine.features.settings import SETTINGS as FEATURES
from tuiplay.engine.parts.ranking import Ranking
from tuiplay.engine.storage import array, leaves
from tuiplay.hints import hints_of, signature_of
from tuiplay.rules.sources import HOME

RESERVED = frozenset(
    """world algo episodes runs keep evaluate_every jobs executor compiled progress measures measure
    asked json as_json out plot curves ascii light open saved resume served help version host port
    url max_tabs run episode""".split()  # noqa: SIM905
)
"""Keywords and flags that a setting would hide."""
QUESTIONS = "behaviour", "target", "value"
"""The screen and the measures call these whenever they like."""
TRIAL_STEPS = 10_000


def faults_of_module(scope: dict[str, Any], agent: type[Core]) -> Iterator[tuple[str, str]]:
    """(a name that the user's file defines beside `learn`, what is wrong with it)"""
    if scope.get("TARGET_POLICY") not in ("behaviour", "behavior", "greedy", None):
        yield "TARGET_POLICY", 'must be "behaviour" or "greedy"'
    needs, by_world = scope.get("NEEDS", ()), scope.get("BY_WORLD", {})
    if not (isinstance(needs, Collection) and all(isinstance(each, str) for each in needs)):
        yield "NEEDS", 'must list words, as in ("table", "endings")'
    if not (isinstance(by_world, Mapping) and all(map(callable, by_world.values()))):
        yield "BY_WORLD", 'must map settings to functions, as in {"alpha": lambda world: 0.1}'
    elif strays := [each for each in by_world if each not in settings_of(agent) | FEATURES]:
        yield "BY_WORLD", f"names {strays[0]!r}, which is no setting of this rule"


def faults_of_class(agent: type[Core]) -> Iterator[tuple[str, str]]:
    """(a name that the user's classes define, what is wrong with it)"""
    ours = [each for each in agent.__mro__ if each.__module__ != HOME]
    taken = {name: value for each in reversed(ours) for name, value in vars(each).items()}
    for kind in (each for each in agent.__mro__ if each not in ours):
        for name in hints_of(kind):
            if not hasattr(agent, name):
                yield name, f"needs a value to start from, as in {name} = 0.0"
        for name, value in vars(kind).items():
            if name in ("__init__", "__post_init__"):
                yield name, "is never called: declare state in the class, as in total = 0.0"
            elif not name.endswith("__") and (fault := _fault(name, value, taken.get(name))):
                yield name, fault


def _fault(name: str, value: Any, ours: Any) -> str | None:
    new, old = (getattr(each, "metadata", {}) for each in (value, ours))
    if inspect.isfunction(ours):
        wanted = list(signature_of(ours).parameters)
        try:
            signature_of(value).bind(*wanted)
        except (TypeError, ValueError):
            return f"is the method {name}({', '.join(wanted)}): define that, or choose another name"
    elif "setting" in old:
        if "setting" not in new or type(value.default) is not type(ours.default):
            example = f"{name} = setting({old['setting'].default!r})"
            return f"is a setting already: for another default, write it like {example}"
    elif name in declarations(Core) or isinstance(ours, Field):
        return "belongs to the agent already: use it as it is, or choose another name"
    elif name == "behavior":
        return "is spelled behaviour"
    elif "setting" in new and name in RESERVED:
        return "is an option of tuiplay itself: choose another name for the setting"
    elif inspect.isfunction(value) and value.__module__ == Context.__module__:
        return f"needs a call, as in {name} = {value.__name__}(0.0)"
    elif not (
        type(value) in (bool, int, float, str, tuple, property, Field, classmethod)
        or callable(value)
    ):
        return "must be a number, or a setting(…), table(…), per_state(…) or vector(…)"
    return None


@contextmanager
def trial(context: Context) -> Iterator[tuple[Run, Context]]:
    """A run that leaves no trace."""
    with context.algorithm.original.borrowed() as rule, rule.blaming():
        context = replace(context, algorithm=rule, live=False)
        begin_episode(run := new_run(context, TRIAL_STEPS))
        yield run, context


def try_hooks(context: Context) -> None:
    """Ask the user's own hooks about the first state, before any run rests on them."""
    kind = context.algorithm.agent
    hooks = *["score"] * issubclass(kind, Ranking), *QUESTIONS, "act"
    own = [name for name in hooks if getattr(kind, name).__module__ == HOME]
    if not own:
        return
    with trial(context) as (run, context):
        agent, S, rule = run.agent, run.state, context.algorithm

        def state() -> list[bytes]:
            fields = [(o, f) for _, o, f in leaves(agent) if "derived" not in f.metadata]
            held = [array(getattr(owner, field.name)).tobytes() for owner, field in fields]
            return [*held, *rule.footprint(agent)]

        for name in own:
            before, chances = state(), array(agent.chances)[: action_count(agent, S)]
            chances[:], hook = math.nan, getattr(agent, name)
            answer = hook(S) if name in ("act", "value") else hook(S, agent.chances)
            if name == "act":
                sound = isinstance(answer, int | np.integer) and 0 <= answer < len(chances)
                fault = f"must return an action from 0 to {len(chances) - 1}, not {answer}"
            elif state() != before:
                sound, fault = False, "must change and draw nothing: do that in act or learn"
            elif name == "value":
                sound, fault = isinstance(answer, int | float | np.number), "must return a number"
            elif name == "score":
                sound, fault = (
                    not np.isnan(chances).any(),
                    "must write a number into each scores[A]",
                )
            else:
                sound = abs(chances.sum() - 1) < 1e-6 and chances.min() >= 0
                fault = "must write each action's probability into chances[A], with a sum of 1"
            if not sound:
                raise rule.program.error_at(name, fault)


def cause_of_overflow(context: Context) -> str | None:
    """Too large a step makes values grow before they overflow. These causes do not."""
    if not _leaps(context, -math.inf):
        return None
    if context.world.mdp.ragged and not _leaps(context, 0.0):
        return (
            "Q is −inf for actions that a state does not offer, and that got into a sum: "
            "use agent.Q[S, :action_count(agent, S)]"
        )
    return "they leapt to inf or NaN in one step: look for a division by 0 or the log of 0"


def _leaps(context: Context, padding: float) -> bool:
    with suppress(ValueError), trial(context) as (run, context), np.errstate(all="ignore"):
        largest = 0.0
        for _, owner, field in leaves(run.agent):
            if field.metadata.get("start") == LIKE_Q and not field.metadata["size"]:
                getattr(owner, field.name)[~context.world.mdp.available] = padding
        run.until_episode = TRIAL_STEPS
        while run.until_step < TRIAL_STEPS and largest < 1e100:
            run.until_step += 1
            advance(run, context.algorithm.learn)
            agent, S = run.agent, run.last.S
            value = agent.value(S) if agent.only_v else agent.Q[S, run.last.A]
            if not math.isfinite(value):
                return True
            largest = max(largest, abs(value))
    return False
