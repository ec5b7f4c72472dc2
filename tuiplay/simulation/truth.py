"""What is true, to set beside what a learner believes and earns."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.engine.routes import greedy_policy
from tuiplay.engine.solver.blind import best_chance, blind_values
from tuiplay.engine.solver.judging import totals_within
from tuiplay.engine.storage import Array
from tuiplay.engine.world import MAX_LIVE_STATES
from tuiplay.records import readonly
from tuiplay.rules.setup import Setup
from tuiplay.simulation.answers import (
    Answer,
    Bound,
    answer_of,
    approximation_for,
    best_answer,
    bound_within,
    differential_answer,
    exact_for,
    falls_short,
    if_exact,
    rates_of,
)
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.greedy_curve import greedy_curve, sampled_curve

if TYPE_CHECKING:
    from tuiplay.engine.solver.approximation import Approximation, Fit


@readonly
class Truth:
    """Any part is None where it has no exact value; `note` then says why."""

    mdp: MDP
    setup: Setup
    epsilon: float = 0.0
    best: Answer | None = None
    """The best ε-greedy policy at the present ε; the optimal one where there is no one ε."""
    fixed_point: Answer | None = None
    """What this learner is heading for."""
    optimum: Bound = Bound()
    exploring: Bound = Bound()
    """The best at the present ε."""
    worth: float | None = None
    """The value of its behaviour as it is now, within the step limit. For a planner, that of the
    policy that is drawn, with no limit, as its own values have none."""
    greedy: Array | None = None
    """Rows of (episode, success, return, steps, step) of its greedy policy, up to the present."""
    poor: bool = False
    note: str = ""
    rates: tuple[float | None, ...] = ()
    """For a differential rule, whose `worth` is a rate too: the best at ε, the best, and greedy."""
    approximation: "Approximation | None" = None
    """For a rule that predicts with features."""

    @property
    def fits(self) -> dict[str, "Fit"]:
        return self.approximation.fits if self.approximation else {}

    @property
    def greedy_success(self) -> float | None:
        return None if self.greedy is None else min(1.0, float(self.greedy[-1, 1]))

    @property
    def greedy_return(self) -> float | None:
        return None if self.greedy is None else float(self.greedy[-1, 2])

    @property
    def exploration_cost(self) -> float | None:
        if self.optimum.value is None or self.exploring.value is None:
            return None
        return self.optimum.value - self.exploring.value

    def errors(self, frame: Frame) -> Array | None:
        """Learned less true state values; NaN where the agent never has to decide."""
        if not self.fixed_point:
            return None
        with np.errstate(invalid="ignore"):
            return np.where(self.mdp.reachable, frame.values() - self.fixed_point.v, np.nan)

    def rms_error(self, frame: Frame) -> float | None:
        if (errors := self.errors(frame)) is None:
            return None
        errors = errors[self.mdp.reachable]
        with np.errstate(all="ignore"):  # Squares would overflow long before diverging values do.
            return float(np.hypot.reduce(errors / np.sqrt(len(errors)), initial=0.0))


def find_truth(frame: Frame) -> Truth:
    """Loads SciPy and may take a while: call it off the UI's thread."""
    mdp, setup = frame.phase.mdp, frame.setup
    if setup.world.box:
        return Truth(mdp, setup, note="this world is continuous, so it has no exact values.")
    if setup.world.stepped:
        note = "this world has no table of transitions, so it has no exact values."
        judged = not (frame.overflowed or setup.algorithm.follows)
        return Truth(mdp, setup, greedy=sampled_curve(frame) if judged else None, note=note)
    if mdp.states > MAX_LIVE_STATES:
        return Truth(mdp, setup, note=f"over {MAX_LIVE_STATES:,} states: use tuiplay solve")
    if not (0 <= frame.settings.gamma <= 1 and 0 <= frame.epsilon <= 1):
        return Truth(mdp, setup, note="its rule has set γ or ε outside [0, 1]")
    if frame.overflowed:
        return Truth(mdp, setup, note="the values have overflowed")
    return _of_state_values(frame) if setup.algorithm.only_v else _of_action_values(frame)


def _of_state_values(frame: Frame) -> Truth:
    from tuiplay.engine.solver.evaluation import Evaluation

    mdp, setup, gamma = frame.phase.mdp, frame.setup, frame.settings.gamma
    best, true = best_answer(mdp, 0.0, gamma), exact_for(setup, mdp, gamma)
    truth = Truth(mdp, setup, best=None if isinstance(best, str) else best)
    if setup.algorithm.plans:
        own = setup.algorithm.improves
        policy = frame.agent.target() if own else greedy_policy(frame.q)
        worth = if_exact(lambda: Evaluation(mdp, policy, gamma).start_value)
        truth = replace(truth, worth=worth, greedy=None if own else greedy_curve(frame))
    if isinstance(true, str):
        return replace(truth, note=true)
    fits = approximation_for(setup, mdp) if gamma == setup.settings.gamma else None
    return replace(truth, fixed_point=true, approximation=fits)


def _of_action_values(frame: Frame) -> Truth:
    from tuiplay.engine.solver.evaluation import Evaluation

    mdp, setup = frame.phase.mdp, frame.setup
    gamma, limit, notes = frame.settings.gamma, setup.settings.max_steps, []

    def best(epsilon: float | None) -> Answer | None:
        answer = None if epsilon is None else best_answer(mdp, epsilon, gamma)
        if isinstance(answer, str):
            notes.append(answer)
            return None
        return answer

    behaviour = frame.agent.behaviour() if frame.tells_behaviour else None
    epsilon, worth = frame.uniform_epsilon, None
    if behaviour is None:
        notes.append("its rule picks actions by chances that it does not tell")
    elif frame.own_policy and not np.array_equal(behaviour, frame.agent.unvisited().behaviour()):
        notes.append("its behaviour moves on with every visit, so it has no one worth")
    else:
        worth = float(totals_within(mdp, behaviour[mdp.available][None], limit, gamma).reward[0])
    heading_for = epsilon if frame.on_policy else frame.target_epsilon
    heading_for = 0.0 if setup.algorithm.hides_greedy_target(setup.settings) else heading_for
    fixed_point = best(heading_for)
    if heading_for is None and frame.tells_target:
        # No one ε-greedy policy is its limit, as under softmax: hold it to its present one.
        evaluation = Evaluation(mdp, frame.agent.target(), gamma)
        if if_exact(lambda: evaluation.start_value) is not None:
            fixed_point = answer_of(evaluation)
    greedy, epsilon = greedy_curve(frame), 0.0 if frame.own_policy else epsilon
    truth = Truth(
        mdp,
        setup,
        epsilon=epsilon or 0.0,
        best=best(epsilon or 0.0),
        fixed_point=fixed_point,
        optimum=bound_within(mdp, 0.0, gamma, limit),
        exploring=bound_within(mdp, epsilon or 0.0, gamma, limit),
        worth=worth,
        greedy=greedy,
        poor=falls_short(mdp, limit, greedy[-1, 1], 0.5),
        note=notes[0] if notes else "",
    )
    if setup.algorithm.differential:
        return _by_rates(truth, frame, behaviour, epsilon)
    return _when_blind(truth, frame, epsilon) if setup.blind else truth


def _by_rates(truth: Truth, frame: Frame, behaviour: Array | None, epsilon: float | None) -> Truth:
    """Differential values are only known up to a constant: these get the learner's own mean."""
    mdp, weights = truth.mdp, frame.visits.sum(axis=1) + 1e-9 * truth.mdp.start
    worth, *bests = rates_of(mdp, behaviour, epsilon)
    rates = *bests, rates_of(mdp, greedy_policy(frame.q), None)[0]
    level = float(np.average(frame.values(), weights=weights))
    best = None if epsilon is None else differential_answer(mdp, epsilon, weights, level)
    note = "" if best else "differential values are solved only for one ε everywhere."
    return replace(truth, best=best, fixed_point=best, worth=worth, rates=rates, note=note)


def _when_blind(truth: Truth, frame: Frame, epsilon: float | None) -> Truth:
    """The best is then that of a policy with one chance p everywhere."""
    mdp, gamma, limit = truth.mdp, frame.settings.gamma, truth.setup.settings.max_steps

    def bound(*chances: float) -> Bound:
        return Bound(*(float(blind_values(mdp, chances, g, limit).max()) for g in (gamma, 1.0)))

    truth = replace(truth, optimum=bound(*(best_chance(mdp, g, limit) for g in (gamma, 1.0))))
    if frame.own_policy:
        return replace(truth, exploring=truth.optimum, poor=False)
    exploring = truth.optimum if epsilon is None else bound(epsilon / 2, 1 - epsilon / 2)
    note = "one value must do for all states. The best at ε is that of a fixed policy: values that "
    note += "keep changing places can earn more."
    return replace(truth, exploring=exploring, fixed_point=None, note=note)
