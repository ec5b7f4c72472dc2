"""What can be read off a live learner, without moving it."""

from typing import Any

import numpy as np

from tuiplay.engine.core.settings import Settings
from tuiplay.engine.envs.observations import Observations, Rows
from tuiplay.engine.envs.stepped import rows_of
from tuiplay.engine.features.linear import weights_of
from tuiplay.engine.features.sets import continuous_features
from tuiplay.engine.parts.planning import reported_table
from tuiplay.engine.routes import Route, policy_route
from tuiplay.engine.storage import Array, ArrayLike, array
from tuiplay.engine.world import Phase, World
from tuiplay.rules.setup import Setup
from tuiplay.simulation.curve import Curve
from tuiplay.simulation.learner import Learner
from tuiplay.simulation.portrait import Portrait
from tuiplay.simulation.step import point_of


class LearnerView:
    learner: Learner

    @property
    def setup(self) -> Setup:
        return self.learner.setup

    @property
    def settings(self) -> Settings:
        return self.setup.settings

    @property
    def world(self) -> World:
        return self.setup.world

    @property
    def phase(self) -> Phase:
        """The world as it is now, after any timed changes."""
        if self.world.bandit:
            from tuiplay.engine.envs.bandit import holding

            return holding(self.world, self.true_values)
        return self.world.phases[self.learner.run.world.phase]

    @property
    def true_values(self) -> Array:
        """(arms,): what each arm of a bandit pays on average, now."""
        from tuiplay.engine.envs.bandit import require_bandit

        require_bandit(self.world)
        return _frozen_copy(self.learner.run.world.true_values)

    @property
    def steps(self) -> int:
        return self.learner.steps

    @property
    def episodes(self) -> int:
        """Finished episodes, with time-outs and those that a change has cut short."""
        return self.learner.run.episodes

    @property
    def truncated_episodes(self) -> int:
        """Those that ran out of time."""
        return self.learner.run.truncations

    @property
    def state(self) -> int:
        return self.learner.run.state

    @property
    def point(self) -> tuple[float, ...] | None:
        """Where it is in a continuous world, in which `state` is only a passing number."""
        return point_of(self.learner.run, self.state)

    @property
    def epsilon(self) -> float:
        """ε in this episode, after its schedule."""
        return float(getattr(self.learner.run.agent, "epsilon", 0.0))

    @property
    def curve(self) -> Curve:
        return self.learner.curve

    @property
    def visits(self) -> Array:
        if self.world.box:
            raise ValueError(f"{self.world.name} is continuous, so no state is visited twice")
        return _frozen_copy(array(self.learner.run.agent.visits)[: self._rows])

    @property
    def observations(self) -> Observations:
        """That of each row of `q`. Its `index` gives the row of an observation."""
        from tuiplay.engine.envs.stepped_world import observations_of

        return self._seen.listed() if self.world.discovered else observations_of(self.world)

    @property
    def _seen(self) -> Rows:
        return rows_of(self.learner.run)

    @property
    def _rows(self) -> int:
        return self._seen.size if self.world.discovered else self.world.mdp.states

    @property
    def _q(self) -> Array:
        return _frozen_copy(reported_table(self.learner.run.agent, self.phase.mdp)[: self._rows])

    @property
    def v(self) -> Array:
        """(states,): its own estimate of each state's value; 0 where the agent never decides."""
        world, values = self.world, np.zeros(self._rows)
        deciding = [*self._seen.values()] if world.discovered else np.flatnonzero(world.deciding)
        values[deciding] = Portrait(self.learner).values(deciding)
        return values if self.setup.algorithm.tells_value(self.settings) else values * np.nan

    @property
    def w(self) -> Array:
        """(features, actions), or (features,) of a rule that learns only V."""
        agent = self.learner.run.agent
        if (linear := weights_of(agent)) is None:
            return self.v if agent.only_v else self._q
        return linear.weights

    def q_at(self, points: ArrayLike) -> Array:
        """(actions,) at a point of a continuous world, or (points, actions)."""
        return continuous_features(self.world, self.settings).values_at(points, self.w)

    @property
    def policy(self) -> Array:
        """(states, actions): the chance of each action under the policy whose values it learns."""
        return Portrait(self.learner).target(slice(self._rows))

    def route(self) -> Route:
        """That of the policy that it keeps or was given, or else the one that is greedy on `q`."""
        if self.setup.algorithm.improves:
            return policy_route(self.phase.mdp, self.policy)
        mdp = self.phase.mdp
        return self.setup.route(mdp, reported_table(self.learner.run.agent, mdp))

    def history(self) -> list[tuple[int, int, dict[str, Any]]]:
        """(step, episode, what changed) for every change so far."""
        applied = self.learner.timeline.changes[: self.learner.changes]
        return [(change.step, change.episode, change.differences) for change in applied]


def _frozen_copy(stored: Any) -> Array:
    frozen = np.array(stored)
    frozen.flags.writeable = False
    return frozen
