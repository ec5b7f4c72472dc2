"""An update as a sum. One is shown only if the script's own numbers make it come out right."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import FrameType, FunctionType

from tuiplay.engine.core.sums import Term, given, number
from tuiplay.scripts.steps import Key
from tuiplay.scripts.variables import short_name

NAMED = {
    "α": r"alpha|lr|learn(ing)?_?rate|step_?size|α",
    "γ": r"gamma|discount(_?(factor|rate))?|γ",
    "ε": r"eps(ilon)?|explor(e|ation)(_?(rate|prob))?|ε",
}
CONVINCING = 3
"""Updates that only one γ accounts for."""


class Sums:
    def __init__(self) -> None:
        self.named: dict[str, tuple[float, str]] = {}
        self._numbers: set[float] = set()
        self._gammas, self._alpha = Counter[float](), list[float]()

    @property
    def settings(self) -> dict[str, tuple[float, str]]:
        seen = {"α": (self._alpha[-1], "last observed")} if len(self._alpha) >= CONVINCING else {}
        for gamma, times in self._gammas.most_common(1):
            seen |= {"γ": (gamma, "observed")} if times >= CONVINCING else {}
        return self.named | seen

    def read(self, variables: Mapping[str, Key], written: Iterable[object]) -> None:
        """A later variable, of a function further in, hides an earlier one of the same meaning."""
        self._numbers = {1.0, *(x for x in written if type(x) is float and 0 < x < 1)}
        for name, value in variables.items():
            if len(value) == 1 and type(value[0]) in (int, float) and 0 <= value[0] <= 1:
                self._numbers.add(value[0])
                for symbol, pattern in NAMED.items():
                    if re.fullmatch(pattern, short_name(name).lower().strip("_")):
                        self.named[symbol] = float(value[0]), f"from {short_name(name)}"

    def onward(self, values: Sequence[float], taken: int | None) -> list[float]:
        """What the one-step rules would make of Q(S′, ·)."""
        mean, epsilon = sum(values) / len(values), self.named.get("ε", (0.0, ""))[0]
        sampled = [] if taken is None else [values[taken]]
        return [*sampled, max(values), (1 - epsilon) * max(values) + epsilon * mean, *values]

    def explain(
        self, old: float, new: float, reward: float, onward: Sequence[float], ended: bool
    ) -> str:
        """`onward` is empty for a target of the reward alone. No sum unless just one fits."""
        change, known = new - old, self.settings.get("γ")
        fits = [
            (alpha, gamma, value)
            for value in dict.fromkeys(onward or [0.0])
            for gamma in (self._numbers if value else [None])
            for alpha in self._numbers
            if abs(alpha * (reward + (gamma or 0) * value - old) - change) < 1e-5 * abs(change)
        ]
        if not fits:  # Its step size is none of its variables, so earlier fits may be chance.
            self._alpha.clear()
        if len({fit[:2] for fit in fits}) == 1:
            alpha, gamma, _ = fits[0]
            self._alpha = [*self._alpha[-CONVINCING:], alpha]
            # At an episode's end, a Monte Carlo average can pass for a one-step rule.
            self._gammas.update([] if gamma is None or ended else [gamma])
        elif known and known[1] == "observed":
            fits = [fit for fit in fits if fit[1] in (None, known[0])]
        if len({fit[:2] for fit in fits}) != 1:
            return ""
        alpha, gamma, value = fits[0]
        gamma = known[0] if gamma is None and known and known[1] == "observed" else gamma
        target = given(reward)
        if onward:
            target += (Term(0, "γ") if gamma is None else given(gamma)) * number(value)
        return f"{number(old)} + {given(alpha)} × [ {target - number(old)} ] = {number(new)}"


def constants(frame: FrameType) -> Iterator[object]:
    """The numbers that are written in its file, as far as its functions and classes show them."""
    yield from frame.f_code.co_consts
    for each in list(frame.f_globals.values()):
        for held in list(vars(each).values()) if isinstance(each, type) else [each]:
            if type(held) is FunctionType and held.__globals__ is frame.f_globals:
                yield from (*held.__code__.co_consts, *(held.__defaults__ or ()))
