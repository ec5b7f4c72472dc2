"""Exploring starts: an episode may begin with any state and action."""

import numpy as np

from tuiplay.engine.core.agent import Core, action_count, max_q
from tuiplay.engine.core.chance import below
from tuiplay.engine.core.declarations import Context, derived
from tuiplay.engine.storage import INDEX, Vector, view


def _starts(context: Context) -> Vector[int]:
    context.world.mdp.require_table("an exploring start")
    always = np.logical_and.reduce([phase.mdp.reachable for phase in context.world.phases])
    starts: Vector[int] = view(np.flatnonzero(always), INDEX)
    return starts


class ExploringStarts(Core):
    starts: Vector[int] = derived(_starts)
    """The states in which the agent can have to decide, however the world changes."""

    def first_state(self, S: int) -> int:
        return self.starts[below(self.chance, len(self.starts))]

    def first_action(self, S: int) -> int | None:
        A = below(self.chance, action_count(self, S))
        self.explored = self.Q[S, A] < max_q(self, S)
        return A
