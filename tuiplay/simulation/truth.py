"""What is true, to set beside what a learner believes and earns."""

import weakref
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from tuiplay.engine.given import chances_of
from tuiplay.engine.routes import Route, find_route, greedy_policy
from tuiplay.engine.solver.blind import best_chance, blind_values
from tuiplay.engine.solver.judging import totals_within
from tuiplay.engine.storage import Array
from tuiplay.engine.world import MAX_LIVE_STATES, MDP, World
from tuiplay.rules.setup import Setup
from tuiplay.simulation.exact import TIE, if_exact
from tuiplay.simulation.fits import approximation_for
from tuiplay.simulation.frame import Frame

if TYPE_CHECKING:
    from tuiplay.engine.solver.approximation import Approximation, Fit
    from tuiplay.engine.solver.evaluation import Evaluation

SAMPLED_STEPS = 1000
CURVE_OUTCOMES = 500_000
"""The greedy curve of a large world has fewer points: as many as back up this many outcomes."""


@dataclass(frozen=True, eq=False)
class Answer:
    """A policy's values with no step limit, which is what a learner's values head for."""

    q: Array
    v: Array
    start_value: float
    route: Route
    policy: Array


@dataclass(frozen=True)
class Bound:
    """The most that can be had at some ε within the step limit."""

    value: float | None = None
    """Discounted."""
    total: float | None = None
    """Undiscounted, like returns."""
    steps: float | None = None
    """What the policy of the best value takes."""


@dataclass(frozen=True, eq=False)
class Truth:
    """Any part is None where it has no exact value; `note` then says why."""

    mdp: MDP
    setup: Setup
    epsilon: float = 0.0
    best: Answer | None = None
    """The best ε-greedy policy at the present ε; the optimal one for a policy of its own."""
    fixed_point: Answer | None = None
    """What this learner is heading for."""
    optimum: Bound = Bound()
    exploring: Bound = Bound()
    """The best at the present ε."""
    worth: float | None = None
    """The value of its behaviour as it is now, within the step limit. For a planner, that of its
    greedy policy with no limit, as its own values have none."""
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
        with np.errstate(all="ignore"):
            return float(np.sqrt(np.mean(errors[self.mdp.reachable] ** 2)))


def find_truth(frame: Frame) -> Truth:
    """Loads SciPy and may take a while: call it off the UI's thread."""
    mdp, setup = frame.phase.mdp, frame.setup
    gamma, limit, notes = frame.settings.gamma, setup.settings.max_steps, []
    if setup.world.box:
        return Truth(mdp, setup, note="this world is continuous, so it has no exact values.")
    if setup.world.stepped:
        note = "this world has no table of transitions, so it has no exact values."
        judged = not (frame.overflowed or setup.algorithm.follows)
        return Truth(mdp, setup, greedy=_sampled(frame) if judged else None, note=note)
    if mdp.states > MAX_LIVE_STATES:
        return Truth(mdp, setup, note=f"over {MAX_LIVE_STATES:,} states: use tuiplay solve")
    if not (0 <= gamma <= 1 and 0 <= frame.epsilon <= 1):
        return Truth(mdp, setup, note="its rule has set γ or ε outside [0, 1]")
    if frame.overflowed:
        return Truth(mdp, setup, note="the values have overflowed")

    from tuiplay.engine.solver.evaluation import Evaluation

    def best(epsilon: float | None) -> Answer | None:
        answer = None if epsilon is None else _best(mdp, epsilon, gamma)
        if isinstance(answer, str):
            notes.append(answer)
            return None
        return answer

    if (rule := setup.algorithm).follows or rule.plans:
        true, curve = exact_for(setup, mdp, gamma), _greedy_curve(frame) if rule.plans else None
        worth = None
        if rule.plans:
            worth = if_exact(lambda: Evaluation(mdp, greedy_policy(frame.q), gamma).start_value)
        if isinstance(true, str):
            return Truth(mdp, setup, best=best(0.0), worth=worth, greedy=curve, note=true)
        fits = approximation_for(setup, mdp) if gamma == setup.settings.gamma else None
        return Truth(
            mdp, setup, 0.0, best(0.0), true, worth=worth, greedy=curve, approximation=fits
        )
    behaviour = frame.agent.behaviour() if frame.tells_behaviour else None
    epsilon, worth = frame.uniform_epsilon, None
    if behaviour is None:
        notes.append("its rule picks actions by chances that it does not tell")
    elif frame.own_policy and not np.array_equal(behaviour, frame.agent.unvisited().behaviour()):
        notes.append("its behaviour moves on with every visit, so it has no one worth")
    else:
        worth = float(totals_within(mdp, behaviour[mdp.available][None], limit, gamma).reward[0])
    heading_for = epsilon if frame.on_policy else frame.target_epsilon
    fixed_point = best(heading_for)
    if heading_for is None and frame.tells_target:
        # No one ε-greedy policy is its limit, as under softmax: hold it to its present one.
        evaluation = Evaluation(mdp, frame.agent.target(), gamma)
        if if_exact(lambda: evaluation.start_value) is not None:
            fixed_point = _answer(evaluation)
    greedy, epsilon = _greedy_curve(frame), 0.0 if frame.own_policy else epsilon
    truth = Truth(
        mdp,
        setup,
        epsilon or 0.0,
        best(epsilon),
        fixed_point,
        _bound(mdp, 0.0, gamma, limit),
        Bound() if epsilon is None else _bound(mdp, epsilon, gamma, limit),
        worth,
        greedy,
        falls_short(mdp, limit, greedy[-1, 1], 0.5),
        notes[0] if notes else "",
    )
    if rule.differential:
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


def rates_of(mdp: MDP, policy: Array | None, epsilon: float | None) -> list[float | None]:
    """That of the policy, the best at ε, and the best."""
    from tuiplay.engine.solver.rates import best_rate, rate_of

    return [
        None if policy is None else if_exact(lambda: rate_of(mdp, policy)),
        None if epsilon is None else if_exact(lambda: best_rate(mdp, epsilon)),
        if_exact(lambda: best_rate(mdp, 0.0)),
    ]


def differential_answer(mdp: MDP, epsilon: float, weights: Array, level: float) -> Answer | None:
    """The best for the rate, with values whose weighted mean is at that level."""
    from tuiplay.engine.solver.rates import best_for_rate

    if if_exact(lambda: best_for_rate(mdp, epsilon).start_value) is None:
        return None
    best = best_for_rate(mdp, epsilon)
    shift = level - np.average(best.v, weights=weights)
    q, v = best.q + shift, best.v + shift
    return Answer(q, v, best.start_value + shift, find_route(mdp, q), best.policy)


def _when_blind(truth: Truth, frame: Frame, epsilon: float | None) -> Truth:
    """The best is then that of a policy with one chance p everywhere."""
    mdp, gamma, limit = truth.mdp, frame.settings.gamma, truth.setup.settings.max_steps

    def bound(*chances: float) -> Bound:
        return Bound(*(float(blind_values(mdp, chances, g, limit).max()) for g in (gamma, 1.0)))

    truth = replace(truth, optimum=bound(*(best_chance(mdp, g, limit) for g in (gamma, 1.0))))
    if frame.own_policy:
        return replace(truth, exploring=truth.optimum, poor=False)
    exploring = Bound() if epsilon is None else bound(epsilon / 2, 1 - epsilon / 2)
    note = "one value must do for all states. The best at ε is that of a fixed policy: values that "
    note += "keep changing places can earn more."
    return replace(truth, exploring=exploring, fixed_point=None, note=note)


def best_return(mdp: MDP, limit: int, blind: bool) -> float | None:
    if blind:
        return float(blind_values(mdp, best_chance(mdp, 1.0, limit), 1.0, limit)[0])
    return _bound(mdp, 0.0, 1.0, limit).total


def exact_for(setup: Setup, mdp: MDP, gamma: float) -> Answer | str:
    """What a rule that predicts or plans is heading for, or why nothing is."""
    if setup.algorithm.differential:
        return differential_answer(mdp, 0.0, mdp.start, 0.0) or "the rate is not known."
    if setup.algorithm.predicts:
        return given_answer(mdp, setup.world, setup.settings.policy, setup.settings.gamma, gamma)
    return _best(mdp, 0.0, gamma)


def true_start_value(setup: Setup, mdp: MDP) -> float | None:
    """A given policy has one even if it loops somewhere, though it may then be infinite."""
    gamma = setup.settings.gamma
    if not isinstance(answer := exact_for(setup, mdp, gamma), str):
        return answer.start_value
    if setup.algorithm.predicts:
        from tuiplay.engine.solver.evaluation import Evaluation

        chances = chances_of(setup.world, setup.settings.policy, gamma)
        return if_exact(lambda: Evaluation(mdp, chances, gamma).start_value)
    return None


def falls_short(mdp: MDP, limit: int, success: float, share: float) -> bool:
    """Whether a chance of success is below that share of the best policy's."""
    return bool(success < share and success < share * (best_success(mdp, limit) or 0))


@lru_cache(maxsize=16)
def best_success(mdp: MDP, limit: int) -> float | None:
    """That of the policy with the best return within the step limit, or 1 where that is sure."""
    goal = (mdp.terminated & ~mdp.fell & mdp.reachable[mdp.state]).any()
    if goal and mdp.start.max() == 1 and not mdp.branching and limit >= mdp.states:
        return 1.0  # A small job need not wait for SciPy.

    from tuiplay.engine.solver.horizon import within

    return if_exact(lambda: within(mdp, 0.0, 1.0, limit).arrival)


_judged: dict[int, tuple[float, ...]] = {}
"""By the id of a table of the past, for as long as that lives."""


def _greedy_curve(frame: Frame) -> Array:
    most = max(2, CURVE_OUTCOMES // len(frame.phase.mdp.reward))
    past = frame.past[:: 1 << (len(frame.past) // most).bit_length()]
    past = () if frame.setup.world.drifts else past  # The arms that those met are gone.
    moments = [*past, (frame.steps, frame.q, frame.setup)]
    due: dict[tuple[MDP, int], list[Array]] = {}
    for step, q, setup in moments:
        mdp = (
            frame.phase.mdp
            if q is frame.q or setup.world.bandit
            else setup.world.phase_at(step).mdp
        )
        if id(q) not in _judged and q.shape == mdp.available.shape:
            due.setdefault((mdp, setup.settings.max_steps), []).append(q)
    for (mdp, limit), tables in due.items():
        policies = greedy_policy(np.array(tables))[:, mdp.available]
        for q, *totals in zip(tables, *totals_within(mdp, policies, limit), strict=True):
            _judged[id(q)] = tuple(totals)
            weakref.finalize(q, _judged.pop, id(q), None)
    return _rows(frame, moments)


def _rows(frame: Frame, moments: list[tuple[int, Array, Setup]]) -> Array:
    rows = np.array([(step, *_judged[id(q)], step) for step, q, _ in moments if id(q) in _judged])
    rows[:, 0] = frame.curve.episodes_by(rows[:, 0])
    return rows


def _sampled(frame: Frame) -> Array:
    """Like `_greedy_curve`, from episodes. Each call takes on a few more earlier tables."""
    from tuiplay.engine.envs.rollouts import Greedy, sample_stepped

    spread = sorted(frame.past, key=lambda each: -(each[0] & -each[0]))  # Round steps first.
    due = [(q, setup) for _, q, setup in spread if id(q) not in _judged][:3]
    for q, setup in [*due, (frame.q, frame.setup)]:
        _judged[id(q)] = sample_stepped(setup.world, setup.settings, Greedy.of(q), SAMPLED_STEPS, 0)
        weakref.finalize(q, _judged.pop, id(q), None)
    return _rows(frame, [*frame.past, (frame.steps, frame.q, frame.setup)])


def _answer(evaluation: "Evaluation") -> Answer:
    route = find_route(evaluation.mdp, evaluation.q, tolerance=TIE)
    return Answer(evaluation.q, evaluation.v, evaluation.start_value, route, evaluation.policy)


@lru_cache(maxsize=16)
def _best(mdp: MDP, epsilon: float, gamma: float) -> Answer | str:
    from tuiplay.engine.solver.chains import NoExactValue
    from tuiplay.engine.solver.optimal import best_policy

    try:
        return _answer(best_policy(mdp, epsilon, gamma))
    except NoExactValue as error:
        return str(error)


@lru_cache(maxsize=16)
def given_answer(
    mdp: MDP, world: World, policy: str, chosen_at: float, gamma: float
) -> Answer | str:
    """The two discounts differ only if a user's rule has changed its own."""
    from tuiplay.engine.solver.evaluation import Evaluation

    evaluation = Evaluation(mdp, chances_of(world, policy, chosen_at), gamma)
    if if_exact(lambda: float(evaluation.v[mdp.reachable].sum()) * 0) is None:
        return "this policy can go on for ever, so its values need a γ below 1."
    return _answer(evaluation)


@lru_cache(maxsize=16)
def _bound(mdp: MDP, epsilon: float, gamma: float, limit: int) -> Bound:
    from tuiplay.engine.solver.horizon import best_within

    value = if_exact(lambda: best_within(mdp, epsilon, gamma, limit))
    total = value if gamma == 1 else if_exact(lambda: best_within(mdp, epsilon, 1.0, limit))
    if isinstance(best := _best(mdp, epsilon, gamma), str):
        return Bound(value, total)
    steps = totals_within(mdp, best.policy[mdp.available][None], limit).steps
    return Bound(value, total, float(steps[0]))
