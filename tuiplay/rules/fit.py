"""Which algorithms make sense in which worlds."""

from collections.abc import Callable, Iterable, Sequence

from tuiplay.engine.core.algorithm import Algorithm, built_in, built_ins
from tuiplay.engine.core.settings import unknown
from tuiplay.engine.world import World

CLASSICS = "sarsa", "q-learning", "expected-sarsa", "sarsa-lambda"


def has_endings(world: World) -> bool:
    return world.stepped or world.mdp.has_endings


def is_one_step(world: World) -> bool:
    return world.mdp.states == 1 if world.stepped else world.mdp.ends_at_once


NEEDS: dict[str, tuple[Callable[[World], bool], str, str]] = {
    "table": (lambda world: world.mdp.has_table, "a table of the world's transitions", "cliff"),
    "endings": (has_endings, "episodes that end", "cliff"),
    "lookup": (lambda world: not world.box, "a table of values", "cliff"),
    "one step": (is_one_step, "episodes of one step", "bandit"),
}
"""What a rule's module may list as its `NEEDS`: the test, its words, and a world that passes."""


def lacking(algorithm: Algorithm, world: World) -> str | None:
    by_state = not algorithm.takes_features or algorithm.keeps_tables
    for need in algorithm.needs + ["table"] * algorithm.starts_elsewhere + ["lookup"] * by_state:
        if need not in NEEDS:
            raise unknown("need", need, NEEDS)
        if not NEEDS[need][0](world):
            return str(need)
    return None


def require_fit(algorithm: Algorithm, world: World) -> None:
    if need := lacking(algorithm, world):
        _, words, elsewhere = NEEDS[need]
        raise ValueError(
            f"{algorithm.name} needs {words}, and {world.name} does not have that: "
            f"try {usual_for(world).name} there, or {algorithm.name} in {elsewhere}"
        )


def usual_for(world: World) -> Algorithm:
    """An edited world may no longer suit the one that it names."""
    named = built_in(world.algo or "sarsa")
    return built_in("sarsa") if lacking(named, world) else named


def offered(world: World, algorithms: Iterable[Algorithm]) -> list[Algorithm]:
    """Those that fit, less built-ins that would only do there what a simpler one does."""
    fitting = [each for each in algorithms if not lacking(each, world)]
    if world.mdp.actions == 1:
        apt = [each for each in fitting if each.source or "policy" in each.settings]
    elif is_one_step(world):
        apt = [each for each in fitting if each.source or each.section[0] == 2]
    else:
        apt = fitting
    return apt or fitting


def rivals_in(world: World, own: Iterable[Algorithm] = ()) -> list[Algorithm]:
    """In the order to race them: the user's, the world's usual one, and then those most like it."""
    usual = usual_for(world)
    if usual.name in CLASSICS or usual.differential:
        others = [built_in(name) for name in CLASSICS]
    else:
        chapter = max(usual.section[0], world.chapter)

        def distance(r: Algorithm) -> tuple[int, ...]:
            return abs(r.section[0] - chapter), r.predicts != usual.predicts, r.plans != usual.plans

        others = sorted(built_ins(), key=distance)
    return offered(world, [*dict.fromkeys([*own, usual, *others])])


def carried(algorithms: Sequence[Algorithm], old: World, new: World) -> list[Algorithm]:
    """The learners to have in a new world. Those that the user chose stay, if they fit."""
    count, usual = len(algorithms), rivals_in(new)
    if list(algorithms) == rivals_in(old)[:count]:
        return [usual[k % len(usual)] for k in range(count)]
    fitting = offered(new, [*algorithms, *usual])
    spare = iter([each for each in usual if each not in algorithms])
    return [each if each in fitting else next(spare, usual[0]) for each in algorithms]
