"""The verdict on a rule file."""

import re
from dataclasses import replace
from functools import cache
from typing import Any

from tuiplay.checker.causes import ADVICE
from tuiplay.checker.rules import acting
from tuiplay.checker.rules.diagnosis import Diagnosis, Subject, diagnose, leaves_bounds, neglect
from tuiplay.checker.rules.fitting import Fit, likeness
from tuiplay.checker.rules.following import sampled
from tuiplay.checker.rules.mistakes import BORROWED
from tuiplay.checker.rules.planning import check_planner
from tuiplay.checker.rules.variations import FAMILIES
from tuiplay.checker.verdict import Verdict
from tuiplay.engine.core.algorithm import Algorithm, AlgorithmError, built_in, built_ins
from tuiplay.files import PathLike, read_text
from tuiplay.rules.fit import lacking
from tuiplay.rules.loading import from_source
from tuiplay.rules.sources import read_imports

ONE_STEP = dict(zip(("q-learning", "sarsa", "expected-sarsa"), BORROWED, strict=True))
"""The mistake of following each of these in place of another."""
TELLTALES = {
    "worst-action": r"min\b",
    "inverted-epsilon": r"(?i)[<>].*eps|eps.*[<>]",
    "own-constants": r"(?i)\beps\w* = [\d.]+$|< 0\.\d+$",
    "missing-actions": r"(below|randint|randrange|integers|choice)\(",
    "never-explores": r"argmax",
}
"""Where a fault in acting is likely to be written."""
UNKNOWN = (
    "It follows none of the built-ins, and none of the usual mistakes accounts for it. It may be a "
    "rule of its own. Above is where it first leaves the nearest, {}."
)
TERMINAL = (
    "The book's Q(terminal, ·) = 0 does not hold by itself here, where a terminal state starts at "
    "initial_q. To rely on it, write `if terminated: agent.Q[S2] = 0` first."
)


def check_rule(file: PathLike, against: str | None = None) -> Verdict:
    """Runs the file in small worlds, and looks for a way of learning that gives the same steps."""
    name, source = str(file), read_text(file, megabytes=1)
    try:
        own = from_source(name, source, *read_imports(name, source).items())
        planning = own.plans or (against and built_in(against).plans)
        verdict = check_planner(own, against) if planning else Judge(Subject(own)).verdict(against)
    except AlgorithmError as error:
        found = re.match(rf"{re.escape(name)}, line (\d+)", str(error))
        line = int(found[1]) if found else None
        verdict = Verdict(name, passed=False, cause="error", explanation=str(error), line=line)
    return replace(verdict, against=against)


class Judge:
    def __init__(self, subject: Subject) -> None:
        self.subject, self.fits = subject, cache(subject.fits)
        every = dict.fromkeys([*map(built_in, FAMILIES), *(r for r in built_ins() if not r.plans)])
        alike = [each for each in every if each.predicts == subject.own.predicts]
        # A bandit's rule ignores S′, which in any other is a mistake. So its file has to say so.
        world = subject.first.setup.world
        self.rules = [r for r in alike if lacking(r, world) in (None, lacking(subject.own, world))]

    def verdict(self, against: str | None) -> Verdict:
        if not (trial := self.subject.first).changing:
            if trial.error:
                raise trial.error
            return _faulted(Verdict(self.subject.own.name), "never-updates")
        if found := self.sound(against):
            return found
        if not any(map(self.fits, self.rules)):
            why = f"It learns in {' and '.join(trial.changing)}, and never writes to agent.Q."
            return Verdict(self.subject.own.name, explanation=why)
        if against is None:
            return self._wrong(self._nearest(), asked=False)
        rule = built_in(against)
        if other := self.sound(None):
            return self._another(rule, built_in(str(other.algorithm)))
        if not (fits := self.fits(rule)):
            why = f"The tables of {rule.name} were not found. Declare them in the agent's class."
            return Verdict(self.subject.own.name, explanation=why)
        verdict = self._wrong(meant := diagnose(self.subject, fits[-1], thorough=True), asked=True)
        if meant.whole and not {*meant.causes} & {*BORROWED}:
            return verdict
        return replace(verdict, algorithm=self._nearest(rule.name).sound.way.rule.name)

    def sound(self, against: str | None) -> Verdict | None:
        """The verdict, if all its updates are those of this built-in, or of any."""
        rules = [built_in(against)] if against else self.rules
        fitting = [fits for fits in map(self.fits, rules) if fits and fits[-1].whole]
        fitting.sort(key=lambda fits: not self._looks_ahead_like(fits[0]))
        verdicts = [self._conduct(fits) for fits in fitting]
        has_alpha = self.subject.own.has("alpha")
        # UCB is Q-learning with a certain policy, and so is the closer name if it is right.
        return max(
            verdicts,
            key=lambda v: (
                bool(v.passed),
                bool(v.passed and built_in(str(v.algorithm)).own_policy),
                bool(v.passed and built_in(str(v.algorithm)).has("alpha") == has_alpha),
            ),
            default=None,
        )

    def _conduct(self, fits: list[Fit]) -> Verdict:
        way, trials, text = fits[0].way, [each.trial for each in fits], self.subject.text
        verdict = self._begun(fits[-1])
        if error := trials[-1].error:
            if not self.subject.counts_on_four(trials[-1]):
                raise error
            return _faulted(verdict, "four-actions", notes=[f"With eight actions: {error}"])
        if cause := neglect(fits[0]):
            return _faulted(verdict, cause)
        found = acting.conduct(way, trials, self.subject.run, text)
        if found.cause:
            lines = text.matching(TELLTALES[found.cause]) if found.cause in TELLTALES else []
            advice = "Its updates are right, but " + ADVICE[found.cause]
            return replace(_faulted(verdict, found.cause), explanation=advice, **text.quote(lines))
        doubt = found.doubt
        if any("any order" in each.way.quirks for each in fits):
            doubt = "Each update is right, but its queue gives another order than the built-in's."
        if way.settings.get("planning_steps", 0) > 2:
            doubt = "It plans too much to follow. Take the number from agent.planning_steps."
        notes = dict.fromkeys([*way.notes, *found.notes])
        return replace(verdict, passed=None if doubt else True, explanation=doubt, notes=[*notes])

    def _nearest(self, hint: str | None = None) -> Diagnosis:
        subject, fits = self.subject, [each[-1] for each in map(self.fits, self.rules) if each]

        @cache
        def like(rule: Algorithm) -> int:
            last = self.fits(rule)[-1]
            # A planner can move any value, so for one that shows little.
            return 0 if rule.has("theta") or neglect(last) else likeness(last.way, last.trial)

        def nearness(found: Diagnosis) -> tuple[Any, ...]:
            rule, reached = found.sound.way.rule, found.mistaken or found.sound
            made = sum(s.before != s.after for s in reached.trial.steps[: reached.agreed])
            vague = {*found.causes} & {*BORROWED, "other-action"}
            return (
                len(self.fits(rule)),
                found.whole,
                ()
                if found.whole
                else (like(rule), len(reached.way.tables), rule.name == hint, made),
                -len(found.causes),
                not vague,
                "other-action" in vague,
                self._looks_ahead_like(found.sound),
            )

        best = max((diagnose(subject, each, thorough=False) for each in fits), key=nearness)
        if best.whole:
            return best
        again = [best.sound, *(each for each in fits if each.way.rule.name in ONE_STEP)]
        return max(best, *(diagnose(subject, each, thorough=True) for each in again), key=nearness)

    def _another(self, rule: Algorithm, other: Algorithm) -> Verdict:
        """It follows the other built-in, and not the one that was asked for."""
        cause = ONE_STEP.get(other.name, "other-rule")
        if cause != "other-rule" and rule.name not in ONE_STEP:
            more = any(map(rule.has, ("window", "traces", "model")))
            cause = "one-table" if rule.has("Q1") else "one-step-only" if more else "other-rule"
        verdict = Verdict(self.subject.own.name)
        if fits := self.fits(rule):
            found = diagnose(self.subject, fits[-1], thorough=False)
            if cause == "other-rule" and found.whole:
                cause = found.causes[0]
            verdict = self._shown(fits[-1])
        notes = [f"Its updates are those of {other.name}."]
        return replace(_faulted(verdict, cause, notes=notes), algorithm=other.name)

    def _wrong(self, found: Diagnosis, asked: bool) -> Verdict:
        verdict, rule = self._shown(found.sound), found.sound.way.rule
        causes = [each for each in found.causes if asked or each not in BORROWED]
        if not (causes and (asked or found.whole)):
            if not rule.has("V") and not found.whole and leaves_bounds(self.subject):
                return _faulted(verdict, "out-of-bounds")
            if not asked:
                return replace(verdict, explanation=UNKNOWN.format(rule.name))
            if why := self._unjudged(found.sound):
                return replace(verdict, explanation=why)
            return _faulted(verdict, "unknown")
        notes = [f"Also, {ADVICE[each]}" for each in dict.fromkeys(causes) if each != causes[0]]
        if "own-constants" in causes and found.mistaken:
            settings = found.mistaken.way.settings.items() - found.sound.way.settings.items()
            notes.append(f"It uses {', '.join(f'{k} = {v:g}' for k, v in sorted(settings))}.")
        return _faulted(
            verdict,
            causes[0],
            notes=notes + [TERMINAL] * ("past-the-end" in causes and not rule.predicts),
        )

    def _unjudged(self, sound: Fit) -> str:
        """Why a difference from the built-in need not be a mistake."""
        own, rule = self.subject.own, sound.way.rule
        weighs = rule.has("sigma") or "target_epsilon" in rule.settings
        if not own.tells_behaviour and (weighs or "ratios" in sound.way.quirks):
            played = (
                self.subject.run(acting.PLAY.but(epsilon=e)) for e in (acting.LOW, acting.HIGH)
            )
            if len({repr([step.t for step in each.steps]) for each in played}) == 1:
                return "Its target rests on a policy of its own. Give that in a behaviour method."
        return ""

    def _looks_ahead_like(self, found: Fit) -> bool:
        """A rule that returns A′ is more likely meant as one that uses it."""
        return (found.way.onward is sampled) == any(s.returned for s in found.trial.steps)

    def _begun(self, last: Fit) -> Verdict:
        fits = self.fits(last.way.rule)
        steps = sum(each.agreed for each in fits[:-1]) + last.agreed
        return Verdict(self.subject.own.name, steps=steps, algorithm=last.way.rule.name)

    def _shown(self, sound: Fit) -> Verdict:
        difference, text = sound.difference(), self.subject.text
        lines = text.quote(text.writers(sound.trial, difference))
        return replace(self._begun(sound), difference=vars(difference), **lines)


def _faulted(verdict: Verdict, cause: str, **more: Any) -> Verdict:
    return replace(verdict, passed=False, cause=cause, explanation=ADVICE[cause], **more)
