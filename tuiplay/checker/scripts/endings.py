"""What a script does at the ends of its episodes, once its other updates are understood."""

from dataclasses import replace

import numpy as np

from tuiplay.checker.scripts.findings import Finding
from tuiplay.checker.scripts.fitting import Fit
from tuiplay.checker.scripts.targets import best
from tuiplay.engine.storage import Array


class Endings:
    def __init__(self, fit: Fit) -> None:
        self.fit, u, h = fit, fit.updates, fit.updates.history
        self.stops, self.goes_on = fit.agrees(ends=True), fit.agrees(ends=False)
        self.known = np.isfinite(fit.guess.rest(u, np.zeros(len(u), bool))).any(1)
        self.skipped = u.old == u.new
        lengths = (h.end - h.begin)[u.step]
        longest = lengths == (h.end - h.begin).max()
        self.at_limit = longest & (len(np.unique(u.step[longest & u.final])) > 1)
        """Several episodes of the greatest length point to a step limit."""

    def judge(self, found: Finding) -> Finding:
        found = self._terminations(found)
        found = self._time_outs(found) if found.passed else found
        return replace(found, ends_seen=bool(self.fit.updates.terminated.any()))

    def _terminations(self, found: Finding) -> Finding:
        fit, u, h = self.fit, self.fit.updates, self.fit.updates.history
        # With one flag for both, a script may know by itself that time ran out.
        timed_out = h.one_flag[u.step] & self.at_limit & (self.goes_on | self.skipped)
        bad = u.terminated & ~self.stops & ~timed_out
        if not bad.any():
            return replace(
                found, settled=found.settled and (u.terminated & ~self.skipped).sum() > 2
            )
        slip, past = fit.slip(bad, fit.guess), self.goes_on & self.known
        # A mistake in the code shows at most ends. One odd end is something else.
        if self.skipped[bad].all() and 3 * bad.sum() >= (u.terminated & ~self.skipped).sum():
            if u.n == 1 and not u.old[bad].any() and self._writes_after(slip.made):
                words = "At an episode's end its target is 0, where it should be the last reward."
                return found.wrong("wrong-return", slip, words)
            return found.wrong("lost-tail" if u.n > 1 else "last-step-skipped", slip)
        if past[bad].all():
            return found.wrong("past-the-end", slip)
        if u.n > 1 and (self.skipped | past)[bad].all() and past[bad].any():
            return found.wrong("lost-tail", fit.slip(bad & self.skipped, fit.guess))
        targets = (u.old + (u.new - u.old) / fit.alphas)[bad]
        if (u.new == fit.guess.earned(u))[bad].all():
            return found.noting("At an episode's end it sets the value to the reward outright.")
        if bad.sum() > 2 and (_alike(u.new[bad]) or (_alike(targets) and abs(targets[0]) > 1e-6)):
            return found.noting("At an episode's end it uses a reward of its own.")
        why = "Its other updates are right, but those at the ends of episodes fit no known rule."
        return replace(found.unknown(why, slip), settled=bad.sum() > 2)

    def _writes_after(self, step: int) -> bool:
        h = self.fit.updates.history
        line = h.source.writer(h.moves[step].lines, names := h.tables[0].names)
        return bool(line and h.source.writes(line, names) and line in h.moves[step - 1].lines)

    def _time_outs(self, found: Finding) -> Finding:
        fit, u, h = self.fit, self.fit.updates, self.fit.updates.history
        cut = u.final & h.last[u.step] & ~u.terminated
        bad = cut & ~self.goes_on & ~self.skipped
        # An A′ that is never taken may have been one of value 0, but hardly every time.
        unlikely = cut & (best(u.ahead) > 0) & ~self.skipped
        chances = (u.ahead[unlikely] == 0).mean(1)[np.unique(u.step[unlikely], True)[1]]
        if self.stops[unlikely].all() and chances.prod() < 1e-4 and "sarsa" in fit.guess.rule:
            bad |= unlikely
        if not bad.any():
            telling = h.truncated[u.step] & ~u.terminated & ~(self.stops & self.goes_on)
            return replace(found, time_outs_seen=bool(telling.any()))
        # A script may also end an episode by a test of its own, as at a goal.
        limited = h.truncated[u.step] | self.at_limit
        if not self.stops[bad].all():
            if _alike(((u.new - u.old) / fit.alphas - fit.terms.errors[:, 0])[bad]):
                return found.noting("When an episode is cut short it uses a reward of its own.")
            why = "Its other updates are right, but those at time-outs fit no known rule."
            return found.unknown(why, fit.slip(bad, fit.guess))
        if (real := bad & limited & ~h.staged[u.step]).any():
            return found.wrong("time-out-as-end", fit.slip(real, fit.guess))
        if (bad & h.staged[u.step]).any():
            return replace(found, settled=False).noting(
                "It would take a time-out for the end, though none came while it was watched. "
                "Test `terminated` in the target, and not `terminated or truncated`."
            )
        return found


def _alike(values: Array) -> bool:
    return bool(np.allclose(values, values[0], rtol=1e-3, atol=1e-6))
