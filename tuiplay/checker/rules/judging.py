"""Where a user's rule first departs from a built-in, and why."""

from dataclasses import replace

from tuiplay.checker.causes import ADVICE
from tuiplay.checker.rules.mistakes import likely_cause
from tuiplay.checker.rules.trials import Trial, scenarios
from tuiplay.checker.verdict import Difference, Verdict
from tuiplay.engine.core.algorithm import built_in, built_ins
from tuiplay.files import PathLike, read_text
from tuiplay.rules.loading import from_source, is_file_name
from tuiplay.rules.program import AlgorithmError
from tuiplay.rules.sources import read_imports


def check_rule(file: PathLike, against: str | None) -> Verdict:
    verdicts = []
    for name in [against] if against else [each.name for each in built_ins()]:
        verdicts.append(replace(_compare(file, name), against=against, algorithm=name))
        if verdicts[-1].passed:
            return verdicts[-1]
    return max(verdicts, key=lambda each: each.steps)


def _compare(file: PathLike, against: str) -> Verdict:
    """Runs the file on small worlds, and gives a built-in the very same steps to learn from."""
    reference, name, steps = built_in(against), str(file), 0
    if not is_file_name(file):
        raise ValueError(f"the file to check must end in .py, not {name!r}")
    source = read_text(file, megabytes=1)
    try:
        own = from_source(name, source, *read_imports(name, source).items())
        for scenario in scenarios(reference, own):
            trial = Trial(own, reference, scenario)
            difference: Difference | None = next(trial.differences(), None)
            if difference:
                cause = likely_cause(own, reference, scenario)
                agreed = steps + difference.step - 1
                return Verdict(
                    name, reference.name, False, agreed, cause, ADVICE[cause], vars(difference)
                )
            if trial.strayed:
                advice = "Its updates are right, but " + ADVICE["other-policy"]
                return Verdict(name, reference.name, False, steps, "other-policy", advice)
            steps += trial.run.agent.steps
    except AlgorithmError as error:
        return Verdict(name, reference.name, False, steps, "error", str(error))
    return Verdict(name, reference.name, True, steps)
