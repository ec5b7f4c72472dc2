"""Whether weights are bound to diverge, and what else to advise when values overflow."""

from tuiplay.engine.core.declarations import Context
from tuiplay.engine.features.sets import features_of
from tuiplay.engine.given import evaluated
from tuiplay.engine.parts.prediction import behaviour_in

FEW = 200
"""States and features, up to which that is worked out."""
DIVERGES = "off-policy TD with these features diverges at any α, however small (11.2)"


def is_off_policy(context: Context) -> bool:
    rule, settings = context.algorithm, context.settings
    if rule.predicts:
        return bool(behaviour_in(settings) != settings.policy)
    return rule.target_epsilon(settings) is not None


def diverges(context: Context) -> bool:
    """Only a built-in is taken at its word that it is SEMI_GRADIENT TD(0)."""
    world, rule, settings = context.world, context.algorithm, context.settings
    plain = hasattr(rule.module, "SEMI_GRADIENT") and not (rule.source or world.stepped)
    if not (plain and context.approximating and is_off_policy(context)):
        return False
    features = features_of(world, settings)
    steady = len(world.phases) == 1 and settings.alpha_schedule == "constant"
    if not steady or max(world.mdp.states, features.count) > FEW:
        return False

    from tuiplay.engine.solver.bellman import is_unstable, shares_within

    policies = settings.policy, behaviour_in(settings)
    target, behaviour = (evaluated(world, each, settings.gamma)[0] for each in policies)
    mu = behaviour.mu if rule.plans else shares_within(behaviour, settings.max_steps)
    return is_unstable(features.matrix().toarray(), target, mu)


def overflow_advice(context: Context) -> str:
    if diverges(context):
        return DIVERGES
    if cause := context.algorithm.cause_of_overflow(context):
        return str(cause)
    traces = getattr(context.settings, "trace", "") == "accumulating"
    advice = "try a smaller alpha" + ", or replacing traces" * traces
    if "beta" in context.algorithm.settings:
        return f"{advice} or beta"
    risky = context.approximating and is_off_policy(context)
    return advice + ", though off-policy with features they can diverge at any" * risky
