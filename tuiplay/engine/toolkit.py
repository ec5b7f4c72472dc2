"""Everything that a learning rule, built in or your own, is written with."""

# ruff: noqa: F401
import importlib as _importlib
import typing as _typing

from tuiplay.engine.core.agent import Core, action_count, choose, max_q, visits_to
from tuiplay.engine.core.chance import below, uniform
from tuiplay.engine.core.declarations import LIKE_Q, per_episode, per_state, setting, table, vector
from tuiplay.engine.core.journal import note
from tuiplay.engine.core.record import Record, counted
from tuiplay.engine.core.sums import given, number
from tuiplay.engine.parts.backups import explain_choice, explain_max, explain_mean
from tuiplay.engine.parts.base import BaseAgent, DoubleAgent, ExpectingAgent
from tuiplay.engine.parts.planning import Planner, largest_change, look_ahead, pair_of
from tuiplay.engine.parts.policies import (
    Exploring,
    argmax,
    behaviour_probability,
    expected_q,
    greedy_probability,
    softmax,
)
from tuiplay.engine.parts.prediction import (
    GivenPolicy,
    OffPolicyAgent,
    PredictingAgent,
    explain_rho,
    ratio,
)
from tuiplay.engine.parts.values import (
    StateValues,
    nudge,
    nudge_v,
    scheduled_alpha,
    set_v,
    step_size,
    update,
    update_v,
)
from tuiplay.engine.storage import Table, Vector

if _typing.TYPE_CHECKING:
    from tuiplay.engine.parts.advanced import *  # noqa: F403
else:

    def __dir__() -> list[str]:
        advanced = vars(_importlib.import_module("tuiplay.engine.parts.advanced"))
        globals().update({name: each for name, each in advanced.items() if name[0] != "_"})
        return [*globals()]

    def __getattr__(name: str) -> object:
        """`parts/advanced.py` joins in when one of its names is asked for, or `*` is."""
        if name != "__path__" and name in __dir__():
            return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
