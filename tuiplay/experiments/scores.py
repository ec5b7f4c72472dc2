"""What each score means, for axes, tables and verdicts."""

from tuiplay.engine.probes import measures
from tuiplay.engine.probes.measure import Measure, measure_named

WORDS = {
    "return": "return per episode",
    "final_return": "return, last 100 episodes",
    "steps": "steps per episode",
    "length": "steps per episode",
    "falls": "falls per episode",
    "greedy_success": "success of the final greedy policy",
    "greedy_return": "return of the final greedy policy",
}


def probe_of(score: str) -> type[Measure]:
    name = score.removeprefix("final_")
    return measure_named(name) if name in measures.NAMES else Measure


def is_of_values(score: str) -> bool:
    """Whether it takes no notice of actions, so that a planner has it too."""
    return probe_of(score) is not Measure and probe_of(score).moved is Measure.moved


def score_words(score: str, noun: str = "") -> str:
    """`noun` is what a run's length counts."""
    words = WORDS.get(score) or probe_of(score).WORDS + ", at the end" * score.startswith("final_")
    return words.replace("return", "reward").replace("episode", noun) if noun == "pull" else words


def lower_is_better(score: str) -> bool:
    return score in ("steps", "length", "falls") or probe_of(score).LOWER_IS_BETTER
