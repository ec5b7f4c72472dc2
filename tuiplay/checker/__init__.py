"""`tuiplay.check`: where a user's algorithm first departs from a built-in, and why."""

from dataclasses import dataclass
from typing import Any

from tuiplay.checker.causes import ADVICE, likely_cause
from tuiplay.checker.trials import Difference, Trial, scenarios
from tuiplay.engine.core.algorithm import built_in
from tuiplay.files import PathLike, read_text
from tuiplay.rules.loading import from_source, is_file_name
from tuiplay.rules.program import AlgorithmError
from tuiplay.rules.sources import read_imports


@dataclass(frozen=True)
class Verdict:
    file: str
    against: str
    passed: bool
    steps: int
    """Steps that agreed."""
    cause: str | None = None
    explanation: str = ""
    difference: dict[str, Any] | None = None

    def lines(self) -> list[str]:
        if self.passed:
            return [f"{self.file} agrees with {self.against} on all {self.steps:,} steps."]
        if (found := self.difference) is None:
            how = "could not be checked against" if self.cause == "error" else "differs from"
            return [f"{self.file} {how} {self.against}.", self.explanation]
        ending = ", terminated" * found["terminated"] + ", truncated" * found["truncated"]
        taken = "" if found["next_action"] is None else f", A′ taken = {found['next_action']}"
        values = ", ".join(f"{each:.6g}" for each in found["next_values"])
        settings = ", ".join(f"{name} = {value}" for name, value in found["settings"].items())
        return [
            f"{self.file} differs from {self.against} at step {found['step']} of a test run.",
            f"  {settings}",
            "  S = {state}, A = {action}, R = {reward:g}, S′ = {next_state}".format(**found)
            + taken
            + ending,
            f"  Q(S′, ·) = [{values}]",
            f"  {found['table']}{list(found['pair'])} was "
            + "{before:.6g}, should become {expected:.6g}, and became {got:.6g}".format(**found),
            f"Likely cause: {self.explanation}",
        ]


def check(file: PathLike, against: str) -> Verdict:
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
