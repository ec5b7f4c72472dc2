"""A planner's backup in words: the sum over actions, and then each action's sum over outcomes."""

from typing import NamedTuple

from tuiplay.engine.core.record import MOST_TERMS, Record, counted
from tuiplay.engine.core.sums import Term, given, number, total

HALF_A_LINE = 36


class Look(NamedTuple):
    """What `look_ahead` found for one action."""

    action: int
    name: str
    q: Term
    outcomes: int

    def __str__(self) -> str:
        if self.outcomes <= MOST_TERMS:
            return f"{self.name}: {self.q.worked}"
        return f"{self.name}, {self.outcomes:,} outcomes: Σ p r + γ Σ p V = {self.q.worked}"


def explain_mean(step: Record) -> list[str]:
    """V(S) ← Σₐ π(a | S) q(a)"""
    if not (step.updates and _taken(step)):
        return step.plainly()
    mean, notes = explain_looks(step)
    return [f"V ← {mean.giving(step.updates[0].after).worked}", *notes]


def explain_looks(step: Record) -> tuple[Term, list[str]]:
    """Σₐ π(a | S) q(a), and notes on its terms."""
    pi, looks = step.notes["policy"], _taken(step)
    whole = sum(each.outcomes for each in looks) <= MOST_TERMS
    terms = [(pi[each.action], each.q if whole else number(each.q.value)) for each in looks]
    notes = [] if whole else _lines(looks[:MOST_TERMS])
    if len(looks) > MOST_TERMS:
        chances, count = {chance for chance, _ in terms}, counted(len(looks), "action")
        weight = chances.pop() if len(chances) == 1 else 1.0
        mean = number(sum(chance * q.value for chance, q in terms) / weight)
        mean = given(weight) * mean if weight < 1 else mean
        notes.insert(0, f"That is {'π × Σ' if weight < 1 else 'Σ π'} q, over {count} like these.")
    else:
        mean = total(given(chance) * q if chance < 1 else q for chance, q in terms)
    if whole and len(looks) > 1:
        notes = ["The terms are " + ", ".join(each.name for each in looks) + "."]
    elif whole:
        notes = [f"π takes {looks[0].name}."]
    return mean, notes


def explain_max(step: Record) -> list[str]:
    """V(S) ← maxₐ q(a)"""
    best = _best_first(step)
    if not (best and step.updates and best[0].q.giving(step.updates[0].after) is best[0].q):
        return step.plainly()
    return [f"V ← max({_listed(best)}) = {number(best[0].q.value)}", *_lines(best[:MOST_TERMS])]


def explain_choice(step: Record, chosen: int, verdict: str) -> list[str]:
    """π(S) ← argmaxₐ q(a)"""
    best, name = _best_first(step), step.world.action_name(step.transition.S, chosen)
    return [f"π ← argmax({_listed(best)}) = {name}, {verdict}", *_lines(best[:MOST_TERMS])]


def _looks(step: Record) -> list[Look]:
    noted = ((int(key[2:]), value) for key, value in step.notes.items() if key.startswith("q "))
    return [Look(A, step.world.action_name(step.transition.S, A), *value) for A, value in noted]


def _taken(step: Record) -> list[Look]:
    pi = step.notes.get("policy", ())
    return [each for each in _looks(step) if pi and pi[each.action]]


def _best_first(step: Record) -> list[Look]:
    return sorted(_looks(step), key=lambda each: -each.q.value)


def _listed(looks: list[Look]) -> str:
    shown = looks if len(looks) <= MOST_TERMS else looks[:2]
    rest = [f"{len(looks) - len(shown):,} more"] * (len(shown) < len(looks))
    named = not any(each.name[-1:].isdigit() for each in shown)  # Two numbers would run together.
    values = (f"{each.name} " * named + number(each.q.value).text for each in shown)
    return ", ".join([*values, *rest])


def _lines(looks: list[Look]) -> list[str]:
    lines = [str(each) for each in looks]
    if any(len(line) > HALF_A_LINE for line in lines):
        return lines
    return [";   ".join(lines[k : k + 2]) for k in range(0, len(lines), 2)]
