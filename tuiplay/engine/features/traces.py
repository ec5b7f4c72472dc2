"""Eligibility traces on weights (Sutton and Barto, 12.2). Only live ones are kept."""

from typing import Any

import numpy as np

from tuiplay.engine.core.agent import NO_ACTION
from tuiplay.engine.core.declarations import Context, derived, per_episode, vector
from tuiplay.engine.core.journal import Update, aside, note
from tuiplay.engine.features.linear import Linear
from tuiplay.engine.features.sets import features_of
from tuiplay.engine.parts.traces import ACCUMULATING, CLEARING, FADED
from tuiplay.engine.storage import INDEX, Table, Vector, array, zeros
from tuiplay.records import mutable


def _shape(context: Context) -> tuple[int, int]:
    return features_of(context.world, context.settings).count + 1, context.world.mdp.actions


def _room(context: Context, _: object) -> int:
    return _shape(context)[0] * context.world.mdp.actions


@mutable
class FeatureTraces:
    """It takes the place of `Traces`: z belongs to w[feature, action]."""

    feature: Vector[int] = vector(_room, 0, dtype=INDEX, upto="length")
    action: Vector[int] = vector(_room, 0, dtype=INDEX, upto="length")
    state: Vector[int] = vector(_room, 0, dtype=INDEX, upto="length")
    """Where the feature was last active, which sets α under a schedule by visits."""
    z: Vector[float] = vector(_room, upto="length")
    length: int = per_episode(0)
    places: Table[int] = derived(lambda c: zeros(_shape(c), INDEX))
    """Where each weight's trace is, or was. Old entries need no clearing: `find` checks them."""

    def find(self, feature: int, A: int) -> int:
        """`length` if it has none."""
        k = int(self.places[feature, A])
        live = k < self.length and self.feature[k] == feature and self.action[k] == A
        return k if live else self.length

    def drop(self, k: int) -> None:
        last = self.length = self.length - 1
        self.feature[k], self.action[k] = self.feature[last], self.action[last]
        self.state[k], self.z[k] = self.state[last], self.z[last]
        self.places[self.feature[k], self.action[k]] = k

    def mark(self, agent: Any, S: int, A: int, how: int, amount: float) -> None:
        """For each active feature: z ← x, or z + amount × x if traces accumulate."""
        Q, count = agent.Q, agent.Q.count()
        row = Q.row(S)
        for j in range(row * count, (row + 1) * count):
            feature, x = Q.index[j], 1.0 if Q.binary else Q.x[j]
            if x == 0.0:
                continue
            for other in range(agent.actions if how == CLEARING else 0):
                k = self.find(feature, other)
                if k < self.length:
                    self.drop(k)
            k = self.find(feature, A)
            if k == self.length:
                self.feature[k], self.action[k], self.z[k] = feature, A, 0.0
                self.places[feature, A] = k
                self.length += 1
            self.state[k] = S
            self.z[k] = self.z[k] + amount * x if how == ACCUMULATING else x
        if agent.recording:
            note(agent, "marked", (row, A))

    def share(self, values: Linear, S: int, A: int) -> float:
        """z · x(S, A), divided among the tilings as α is."""
        total, count, row = 0.0, values.count(), values.row(S)
        for j in range(row * count, (row + 1) * count):
            k = self.find(values.index[j], A)
            if k < self.length:
                total += self.z[k] if values.binary else self.z[k] * values.x[j]
        return total * values.scale

    def spread(self, agent: Any, values: Linear, error: float) -> None:
        """w ← w + α × error × z, and then z ← γ λ z."""
        if agent.recording:
            _note_before(agent, values)
        for k in range(self.length):
            alpha = agent.step_size(self.state[k], self.action[k]) * values.scale
            values.w[self.feature[k], self.action[k]] += alpha * self.z[k] * error
        if agent.recording:
            _record(agent, values, error)
        decay, faded = agent.gamma * agent.lam, 0
        for k in range(self.length):
            self.z[k] *= decay
            faded += abs(self.z[k]) < FADED
        k = 0
        while faded:  # Apart, so that the loop above can take several traces at once.
            if abs(self.z[k]) < FADED:
                self.drop(k)
                faded -= 1
            else:
                k += 1

    def locate(self) -> None:
        """Fill in `places`, which is not saved. `is_sound` has yet to see a file's indices."""
        at = np.ravel_multi_index(self._weights(), array(self.places).shape, mode="clip")
        array(self.places).flat[at] = np.arange(len(at))

    def is_sound(self, context: Context) -> bool:
        (feature, A), (rows, actions) = self._weights(), _shape(context)
        return bool(
            (feature < rows - 1).all()
            and ((1 if context.algorithm.follows else actions) > A).all()
            and (context.world.box or context.world.mdp.offers(array(self.state)[: len(A)], A))
            and len({*zip(feature, A, strict=True)}) == self.length
        )

    def _weights(self) -> tuple[Any, Any]:
        return array(self.feature)[: self.length], array(self.action)[: self.length]


@aside
def _note_before(agent: Any, values: Linear) -> None:
    if marked := agent.journal and agent.journal.notes.get("marked"):
        note(agent, "before", float(values.value(*marked)))


@aside
def _record(agent: Any, values: Linear, error: float) -> None:
    """What all those changes came to in the state that was marked."""
    if marked := agent.journal and agent.journal.notes.get("marked"):
        (S, A), traces, journal = map(int, marked), agent.traces, agent.journal
        note(agent, "weights", traces.length)
        share, before = float(traces.share(values, S, A)), journal.notes["before"]
        after = float(values.value(S, A))
        size = float(agent.step_size(S, A)) * share
        if not np.isclose(before + size * error, after, 1e-9, 1e-12) and error:
            size = (after - before) / error  # Each trace had an α of its own.
        name, A = ("Q", A) if values is agent.Q else ("V", NO_ACTION)
        update = Update(S, A, before, float(error), size, after, share, name, journal.notes)
        journal.updates.append(update)
