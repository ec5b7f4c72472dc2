"""The agents that most rules start from."""

from tuiplay.engine.core.agent import is_plain
from tuiplay.engine.core.declarations import LIKE_Q, Context, derived, setting, table
from tuiplay.engine.core.settings import SMALL
from tuiplay.engine.parts.policies import Exploring
from tuiplay.engine.parts.values import Stepping
from tuiplay.engine.storage import Fixed, Table


def needs_counts(context: Context) -> bool:
    return context.live or context.algorithm.source is not None or not is_plain(context)


class BaseAgent(Stepping, Exploring):
    """Q, γ, a step size α, and ε-greedy or softmax exploration."""

    counting: Fixed[bool] = derived(needs_counts)


class ExpectingAgent(BaseAgent):
    target_epsilon: float = setting(
        None,
        "target ε",
        "ε of Expected SARSA's target policy; 0 makes it Q-learning.",
        high=1,
        stops=SMALL,
        sweep="0:0.2:0.02",
    )


class DoubleAgent(BaseAgent):
    Q1: Table[float] = table(LIKE_Q)
    Q2: Table[float] = table(LIKE_Q)
