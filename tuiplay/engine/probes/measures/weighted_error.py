"""The same error, with each state weighted by the share of time spent in it: the book's √VE."""

from tuiplay.engine.core.declarations import Context, derived
from tuiplay.engine.given import shares_near, shares_of
from tuiplay.engine.parts.prediction import behaviour_in
from tuiplay.engine.probes.measures.error import Error, ErrorOnBandit, fixed_point, terms_of
from tuiplay.engine.storage import Table


def _weighted(context: Context) -> Table[float]:
    """By the behaviour. That of a rule that improves its policy is taken as it will end up."""
    rule, settings, exact = context.algorithm, context.settings, fixed_point(context)
    if rule.predicts:
        behaviour = context.world, behaviour_in(settings), settings.gamma
        return terms_of(context, [shares_of(*behaviour, each.mdp) for each in exact])
    return terms_of(context, [shares_near(each, rule.final_exploring(settings)) for each in exact])


class WeightedError(Error):
    WORDS = "weighted error √VE"
    terms: Table[float] = derived(_weighted)


class WeightedErrorOnBandit(ErrorOnBandit):
    WORDS = WeightedError.WORDS
