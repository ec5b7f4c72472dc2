"""Why a greedy policy is poor, and what to try."""

from typing import NamedTuple

from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.mdp import MDP
from tuiplay.engine.parts.values import Stepping
from tuiplay.render import words
from tuiplay.rules.setup import Setup
from tuiplay.simulation.answers import is_short_sighted
from tuiplay.simulation.frame import Frame

SETTLING_ALPHA = 0.1
ENOUGH_TRIES = 50
"""With fewer steps than this for each state and action, neither α nor γ can be blamed yet."""


class Advice(NamedTuple):
    brief: str
    full: str


BLIND = Advice(
    "All states look alike, so greedy does one thing everywhere.",
    "All states look alike with these features, so a greedy policy does the same thing in each. "
    "It takes chance, with the right odds, to do better.",
)


def whole_returns(algorithm: Algorithm) -> bool:
    return algorithm.has("window") and not algorithm.has("n")


def advice_for(setup: Setup, mdp: MDP, steps: float, now: Frame | None = None) -> Advice:
    """A live learner's frame knows what its rule has made of the settings."""
    settings, algorithm = (now or setup).settings, setup.algorithm
    if setup.blind:
        return BLIND
    own_policy = (now or algorithm).own_policy
    size, limit = vars(settings).get("alpha", 0.0), words.counted(settings.max_steps, "step")
    alpha, large = words.plain(size), size > SETTLING_ALPHA and not setup.uses("alpha_power")
    large &= algorithm.table == "Q" and algorithm.agent.step_size is Stepping.step_size
    due = mdp.reachable if algorithm.plans else mdp.available[mdp.reachable]
    large &= (practised := bool(steps >= ENOUGH_TRIES * due.sum()))
    free = not mdp.reward[~mdp.terminated].any() and mdp.reward.max() > 0
    if practised and settings.gamma == 1 and free:
        return Advice(
            "At γ 1, dawdling costs nothing. Try γ 0.99.",
            "At γ = 1 a detour here costs nothing, so nothing draws the policy to the goal. "
            "Try γ = 0.99.",
        )
    if is_short_sighted(mdp, settings.gamma, settings.max_steps):
        gamma = words.plain(settings.gamma)
        return Advice(
            f"At γ {gamma}, even the best policy fails. Try a larger γ.",
            f"At γ = {gamma} the goal is too far off to count, so even the optimal policy seldom "
            "gets there. Try a larger γ.",
        )
    if algorithm.plans:
        return Advice("Try more sweeps.", "The values have not spread yet. Try more sweeps.")
    if practised and setup.approximating:
        return Advice(
            "These features may be too coarse. Try finer ones, or a smaller α.",
            "States that share features are pulled toward one value, though they may need other "
            "actions. Try finer features, or a smaller α.",
        )
    if large and whole_returns(algorithm):
        return Advice(
            "One bad episode sinks every value on its way. Try α 0.1.",
            f"It learns from whole returns, so one lost episode of up to {limit} sinks every "
            f"value on its way, and at α = {alpha} they never settle. "
            "Try α = 0.1, or n-step SARSA.",
        )
    sampled = not (algorithm.greedy_target or own_policy or setup.uses("target_epsilon"))
    drawn = sampled and (settings.epsilon > 0 or not setup.uses("epsilon"))
    if large and (drawn or mdp.branching or mdp.noise.any()):
        source = "an A′ drawn at random" if drawn else "the luck of one step"
        return Advice(
            f"At α {alpha} Q stays noisy, so arrows can form a loop. Try α 0.1.",
            f"Each target holds {source}, and at α = {alpha} that noise never averages out, so "
            "arrows can point at each other. Try α = 0.1 for longer"
            + (", or Expected SARSA." if drawn else "."),
        )
    if large and own_policy and not algorithm.greedy_target:
        return Advice(
            f"At α {alpha} its values may never settle. Try α 0.1.",
            f"If its targets hold an A′ drawn at random, then at α = {alpha} that noise never "
            "averages out. Try α = 0.1 for longer.",
        )
    return Advice(
        "It has not learned the way yet. Try more episodes.",
        "Some values on the way are still far from learned. Try more episodes.",
    )
