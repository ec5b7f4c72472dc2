"""A copy of a built-in algorithm, with comments, for a user to start from."""

import inspect
import re

from tuiplay.engine.core.algorithm import Algorithm, built_in
from tuiplay.files import PathLike, require_new, write_text
from tuiplay.rules.loading import is_file_name

CLASS = '''\
class MyAgent({}):
    """Declare settings and state here, with `setting` and `table` from the toolkit:

    beta = setting(0.1)
    bonus = table(0.0)
    """


'''
GUIDE = """\
# Called after every step: in state S the agent took action A, got reward R and came to S2.
#   terminated  the episode is over, and nothing follows S2
#   truncated   the step limit cut the episode short, and S2 still has a value
# agent.Q[S, A] is the table; agent.alpha, agent.gamma and agent.epsilon are the settings.
# Return an action to take it next. Return nothing, and the policy chooses after your update.
"""
PLANNERS_GUIDE = """\
# Called for each state S in turn. A planner takes no actions, so A and R mean nothing.
#   terminated  S is the last state of this sweep
# look_ahead(agent, S, a) is Σ p(s′, r | S, a) [r + γ V(s′)], and agent.V[S] is the table.
"""


def write_starter(path: PathLike, origin: str) -> Algorithm:
    algorithm = built_in(origin)
    if not is_file_name(path):
        raise ValueError(f"the name of an algorithm's file must end in .py, not {str(path)!r}")
    require_new(path)
    source = inspect.getsource(algorithm.module).replace('TITLE = "', 'TITLE = "My ')
    source = re.sub(
        "(TARGET_POLICY = .*)", r'\1  # Whose values it learns: "behaviour" or "greedy".', source
    )
    if f"class {algorithm.agent.__name__}(" not in source:
        base = algorithm.agent.__name__
        source = source.replace(f"agent: {base}", "agent: MyAgent")
        source = source.replace("def learn(", CLASS.format(base) + "def learn(")
    guide = PLANNERS_GUIDE if algorithm.plans else GUIDE
    write_text(path, source.replace("def learn(", guide + "def learn("))
    return algorithm
