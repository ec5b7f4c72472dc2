"""The runs of one combination of settings, and the figures that they give."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tuiplay.engine.core.record import counted
from tuiplay.engine.core.settings import unknown
from tuiplay.engine.envs.bandit import holding, require_bandit
from tuiplay.engine.envs.observations import Observations
from tuiplay.engine.envs.stepped_world import observations_of
from tuiplay.engine.features.sets import continuous_features
from tuiplay.engine.probes import measures
from tuiplay.engine.probes.measure import curve_name
from tuiplay.engine.routes import Route, policy_route
from tuiplay.engine.storage import Array, ArrayLike
from tuiplay.engine.world import Phase
from tuiplay.experiments.judgement import JUDGED, is_exact, judge
from tuiplay.experiments.pieces.policies import in_common
from tuiplay.experiments.pieces.tallies import Tally
from tuiplay.experiments.plans import SCORES, Plan
from tuiplay.experiments.statistics import Estimate, Moments
from tuiplay.rules.setup import Setup

TOTALS = ("steps", "truncated_episodes", "overflowed_runs", "judged_runs", "greedy_sampled")


class Measured(NamedTuple):
    """A measure after each episode or, with a budget of steps, after steps."""

    x: Array
    mean: Array
    margin: Array
    values: Any
    """(runs, points), if each run's were kept."""

    def __repr__(self) -> str:
        return (
            f"<Measured at {len(self.x):,} points, from {self.mean[0]:.4g} to {self.mean[-1]:.4g}>"
        )


def score_index(plan: Plan, name: str) -> int:
    name = "steps" if name == "length" else name
    if name.removeprefix("final_") in measures.NAMES and name not in plan.scores:
        raise ValueError(
            f"{name} was not measured: pass measures=[{name.removeprefix('final_')!r}]"
        )
    if name not in plan.scores:
        raise unknown("measure", name, (*plan.scores, *JUDGED))
    return plan.scores.index(name)


@dataclass(frozen=True, eq=False, repr=False)
class Runs:
    """All the runs of one combination of settings."""

    setup: Setup
    plan: Plan
    tally: Tally
    arrays: dict[str, Array]

    def __repr__(self) -> str:
        mean, spread = self.estimate()
        runs, budget = counted(self.runs, "run"), counted(self.plan.length, self.plan.noun)
        if self.setup.algorithm.plans:
            start = self.phase.mdp.start @ self.first("v")
            return f"<Result of {self.setup}: {runs} of {budget}, start value {start:.6g}>"
        earned = f"{mean:.4g}" + f" ± {spread:.2g}" * (self.runs > 1)
        return f"<Result of {self.setup}: {runs} of {budget}, return {earned}>"

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.setup.in_effect)

    @property
    def runs(self) -> int:
        return self.tally.scores.runs

    @property
    def episodes(self) -> int:
        """In each run. With a budget of steps, the mean number that were finished."""
        return round(int(self.tally.counts["episodes"]) / self.runs)

    @property
    def returns(self) -> Array:
        """(runs, episodes): the undiscounted sum of rewards."""
        return self._per_run("returns")

    @property
    def lengths(self) -> Array:
        return self._per_run("lengths")

    @property
    def q(self) -> Array:
        """(runs, states, actions); −inf where a state does not offer the action."""
        return self._per_run("q")

    @property
    def v(self) -> Array:
        """(runs, states); 0 where the agent never decides."""
        values, setup = self._per_run("v"), self.setup
        return values if setup.algorithm.tells_value(setup.settings) else values * np.nan

    @property
    def w(self) -> Array:
        """(runs, features, actions), or (runs, features) of a rule that learns only V."""
        return self._per_run(
            "w" if self.setup.approximating else "v" if self.setup.algorithm.only_v else "q"
        )

    @property
    def R_bar(self) -> Array:
        """(runs,): each run's final estimate of the reward per step."""
        if not self.setup.algorithm.differential:
            raise ValueError(f"{self.setup.algorithm.name} has no avg R: differential-sarsa does")
        return self._per_run("R_bar")

    @property
    def true_values(self) -> Array:
        """(runs, arms): what each arm of a bandit pays on average, at the end of the run."""
        require_bandit(self.setup.world)
        return self._per_run("true_values")

    @property
    def observations(self) -> Observations:
        """That of each row of `q`. Its `index` gives the row of an observation."""
        if "tables" in self.arrays:
            return self._in_common[0]
        return observations_of(self.setup.world)

    def q_at(self, points: ArrayLike) -> Array:
        """(runs, actions) at a point of a continuous world, or (runs, points, actions)."""
        features = continuous_features(self.setup.world, self.setup.settings)
        return np.array([features.values_at(points, w) for w in self.w])

    @cached_property
    def _in_common(self) -> tuple[Observations, dict[str, Array]]:
        room, initial_q = self.setup.world.mdp.states, self.setup.settings.initial_q
        return in_common(self.arrays["tables"][: self.runs], room, initial_q)

    def first(self, name: str) -> Array:
        """Q or V of run 0, which are always kept."""
        return np.asarray(self._array(name)[0])

    def _array(self, name: str) -> Array:
        return self.arrays[name] if name in self.arrays else self._in_common[1][name]

    @property
    def greedy_returns(self) -> Array:
        """(judged runs, evaluations)"""
        return self._on_the_way("greedy_return")

    @property
    def greedy_successes(self) -> Array:
        return self._on_the_way("greedy_success")

    @property
    def mean_returns(self) -> Array:
        return self.curve("return").mean

    @property
    def mean_lengths(self) -> Array:
        return self.curve("length").mean

    @property
    def evaluated_episodes(self) -> Array:
        every = self._evaluated()
        return np.arange(every, self.plan.length + 1, every)

    @property
    def mean_greedy_returns(self) -> Array:
        return np.asarray(self.greedy_returns.mean(axis=0))

    @property
    def mean_greedy_successes(self) -> Array:
        return np.asarray(self.greedy_successes.mean(axis=0))

    @property
    def steps(self) -> int:
        return int(self.tally.counts["steps"])

    @property
    def truncated_episodes(self) -> int:
        return int(self.tally.counts["truncated"])

    @property
    def overflowed_runs(self) -> int:
        """Runs whose values stopped being finite numbers."""
        return int(self.tally.counts["overflowed"])

    @property
    def judged_runs(self) -> int:
        """The greedy measures are of so many of the first runs."""
        return min(self.runs, self.plan.kept_runs("policies"))

    @property
    def greedy_sampled(self) -> bool:
        """Whether the world has no table, or too large a one, for exact greedy measures."""
        return not is_exact(self.setup.world)

    @cached_property
    def route(self) -> Route:
        """That of run 0, in the world as it stood at that run's end."""
        if self.setup.algorithm.improves:
            return policy_route(self.phase.mdp, self.first("behaviour"))
        return self.setup.route(self.phase.mdp, self.first("q"))

    @property
    def phase(self) -> Phase:
        if self.setup.world.bandit:
            return holding(self.setup.world, self.first("true_values"))
        return self.setup.world.phases[int(self.arrays["phases"][0])]

    def estimate(self, measure: str = "return") -> Estimate:
        """Per episode: "return", "final_return" (the last 100 episodes), "steps" or "falls".

        Of the final greedy policy, within the step limit: "greedy_success" or "greedy_return".
        """
        if (measure := curve_name(measure)) in JUDGED:
            return Estimate.of(self.judged(measure))
        if self.lacks(measure):
            return Estimate(np.nan, np.nan)
        scores, index = self.tally.scores, score_index(self.plan, measure)
        return Estimate(float(scores.mean[index]), float(scores.margin[index]))

    def lacks(self, measure: str) -> bool:
        """A planner takes no steps and earns nothing, which is not the same as earning 0."""
        return self.setup.algorithm.plans and measure in (*SCORES, "length")

    def judged(self, measure: str) -> Array:
        """A greedy measure, for each judged run."""
        if measure not in JUDGED:
            raise unknown("greedy measure", measure, JUDGED)
        return self._judgement[:, JUDGED.index(measure)]

    @cached_property
    def _judgement(self) -> Array:
        runs = np.arange(self.judged_runs)
        if self.overflowed_runs or self.setup.algorithm.follows:
            return np.full((len(runs), len(JUDGED)), np.nan)
        return judge(self.setup, self.arrays["policies"][runs], self.arrays["phases"][runs], runs)

    def _on_the_way(self, measure: str) -> Array:
        self._evaluated()
        return self.arrays["judged"][: self.judged_runs, :, JUDGED.index(measure)]

    def measure(self, name: str) -> Measured:
        if (name := curve_name(name)) not in JUDGED:
            score_index(self.plan, name)
        curve = self.curve(name)
        usual = {"return": "returns", "length": "lengths"}.get(name, "")
        values = self.arrays.get(name, self.arrays.get(usual))
        return Measured(self.plan.x, curve.mean, curve.margin, values)

    def curve(self, name: str) -> Moments:
        if self.tally.curves and name not in self.tally.curves:
            raise ValueError(f"{name} has no curve: ask estimate({name!r})")
        if name not in self.tally.curves:
            raise ValueError("curves were not kept: pass keep='curves' or keep='runs'")
        return self.tally.curves[name]

    @property
    def budget(self) -> dict[str, int]:
        return {"episodes" if self.plan.unit == "episode" else "steps_per_run": self.plan.length}

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = self.budget | {"runs": self.runs}
        for measure in (*self.plan.scores, *JUDGED):
            summary[f"mean_{measure}"], summary[f"{measure}_margin"] = self.estimate(measure)
        return summary | {name: getattr(self, name) for name in TOTALS}

    def _per_run(self, name: str) -> Array:
        if not self.plan.keeps_runs:
            raise ValueError(f"{name} of each run were not kept: pass keep='runs'")
        return self._array(name)

    def _evaluated(self) -> int:
        if not self.plan.evaluate_every:
            raise ValueError("the greedy policy was not evaluated on the way: pass evaluate_every")
        return self.plan.evaluate_every
