"""From the `bandit` table of a spec to a world."""

from tuiplay.engine.core.settings import Setting
from tuiplay.engine.envs.bandit import BanditWorld, Undrawn
from tuiplay.engine.world import Phase, World
from tuiplay.worlds.fields import Fields, place, read_options

KEYS = ("bandit",)
OPTIONS = (
    Setting("arms", 10, "arms", "How many arms there are.", 2, 10_000),
    Setting("mean", 0.0, "mean", "The mean of the arms' true values.", -1e6, 1e6),
    Setting("drift", 0.0, "drift", "The deviation of each arm's step at every pull.", 0, 1e6),
    Setting("spread", 1.0, "spread", "The deviation of the true values at the start.", 0, 1e6),
)


def read_world(spec: Fields, name: str) -> World:
    with place("bandit"):
        options = read_options(spec.table["bandit"], OPTIONS)
    arms = options.pop("arms")
    names = tuple(f"arm {arm}" for arm in range(arms))
    return BanditWorld(
        name, (Phase(0, Undrawn(arms)),), (names,), ("bandit",), drawn="arms", **options
    )
