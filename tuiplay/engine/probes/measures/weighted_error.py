"""The same error, with each state weighted by the share of time spent in it: the book's √VE."""

from tuiplay.engine.core.declarations import Context, derived
from tuiplay.engine.given import mu_near, mu_of
from tuiplay.engine.parts.prediction import behaviour_in
from tuiplay.engine.probes.measures.error import Error, ErrorOnBandit, fixed_point, terms_of
from tuiplay.engine.storage import Array, Table


def shares(context: Context) -> list[Array]:
    """μ of the behaviour in each phase. One that improves is taken as it will end up."""
    rule, settings, exact = context.algorithm, context.settings, fixed_point(context)
    if rule.predicts:
        behaviour = context.world, behaviour_in(settings), settings.gamma
        return [mu_of(*behaviour, each.mdp) for each in exact]
    return [mu_near(each, rule.final_exploring(settings)) for each in exact]


class WeightedError(Error):
    WORDS = "weighted error √VE"
    terms: Table[float] = derived(lambda c: terms_of(c, shares(c)))


class WeightedErrorOnBandit(ErrorOnBandit):
    WORDS = WeightedError.WORDS
