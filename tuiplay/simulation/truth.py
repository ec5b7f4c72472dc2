"""What is true, to set beside what a learner believes."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from tuiplay.engine.routes import Route, epsilon_greedy, find_route
from tuiplay.engine.storage import Array
from tuiplay.engine.world import MDP
from tuiplay.simulation.exact import TIE, if_exact
from tuiplay.simulation.frame import Frame

if TYPE_CHECKING:
    from tuiplay.engine.solver.evaluation import Evaluation

MAX_LIVE_STATES = 50_000


@dataclass(frozen=True, eq=False)
class Answer:
    q: Array
    v: Array
    start_value: float
    start_return: float | None
    steps: float | None
    route: Route


@dataclass(frozen=True, eq=False)
class Truth:
    """Any part is None where it has no exact value; `note` then says why."""

    mdp: MDP = field(repr=False)
    optimal: Answer | None = None
    best: Answer | None = None
    """The best ε-greedy policy at the present ε."""
    fixed_point: Answer | None = None
    """What this learner is heading for."""
    worth: float | None = None
    """The value of its behaviour as it is now."""
    greedy: float | None = None
    note: str = ""

    @property
    def optimal_value(self) -> float | None:
        return self.optimal.start_value if self.optimal else None

    @property
    def best_value(self) -> float | None:
        return self.best.start_value if self.best else None

    @property
    def exploration_cost(self) -> float | None:
        if not (self.optimal and self.best):
            return None
        return self.optimal.start_value - self.best.start_value

    def errors(self, frame: Frame) -> Array | None:
        """Learned less true state values; NaN where the agent never has to decide."""
        if not self.fixed_point:
            return None
        with np.errstate(invalid="ignore"):
            return np.where(self.mdp.reachable, frame.values() - self.fixed_point.v, np.nan)


def find_truth(frame: Frame) -> Truth:
    """Loads SciPy and may take a while: call it off the UI's thread."""
    mdp, gamma, notes = frame.phase.mdp, frame.setup.settings.gamma, []
    if mdp.states > MAX_LIVE_STATES:
        return Truth(mdp, note=f"over {MAX_LIVE_STATES:,} states: use tuiplay solve")
    if frame.overflowed:
        return Truth(mdp, note="the Q-values have overflowed")

    from tuiplay.engine.solver.evaluation import Evaluation

    def best(epsilon: float | None) -> Answer | None:
        answer = None if epsilon is None else _best(mdp, epsilon, gamma)
        if isinstance(answer, str):
            notes.append(answer)
            return None
        return answer

    behaviour = Evaluation(mdp, frame.behaviour(), gamma)
    greedy = Evaluation(mdp, epsilon_greedy(frame.q, mdp.available, 0.0), gamma)
    worth = if_exact(lambda: behaviour.start_value)
    heading_for = frame.uniform_epsilon if frame.target_epsilon is None else frame.target_epsilon
    fixed_point = best(heading_for)
    if heading_for is None and worth is not None:
        # No one policy is the limit of softmax or of ε by visits: hold it to its present one.
        fixed_point = _answer(behaviour)
    return Truth(
        mdp,
        best(0.0),
        best(frame.uniform_epsilon),
        fixed_point,
        worth,
        if_exact(lambda: greedy.start_value),
        notes[0] if notes else "",
    )


def _answer(evaluation: "Evaluation") -> Answer:
    return Answer(
        evaluation.q,
        evaluation.v,
        evaluation.start_value,
        if_exact(lambda: evaluation.start_return),
        if_exact(lambda: evaluation.steps),
        find_route(evaluation.mdp, evaluation.q, tolerance=TIE),
    )


@lru_cache(maxsize=16)
def _best(mdp: MDP, epsilon: float, gamma: float) -> Answer | str:
    from tuiplay.engine.solver.chains import NoExactValue
    from tuiplay.engine.solver.optimal import best_policy

    try:
        return _answer(best_policy(mdp, epsilon, gamma))
    except NoExactValue as error:
        return str(error)
