"""Everything that a learning rule, built in or your own, is written with."""

# ruff: noqa: F401
from tuiplay.engine.core.agent import Core, action_count, choose, max_q, visits_to
from tuiplay.engine.core.chance import below, uniform
from tuiplay.engine.core.declarations import LIKE_Q, per_episode, per_state, setting, table, vector
from tuiplay.engine.core.journal import note
from tuiplay.engine.core.record import Record, counted
from tuiplay.engine.core.sums import given, number
from tuiplay.engine.parts.actor import (
    Actor,
    cautious_step,
    explain_actor,
    explain_critic,
    note_actor,
)
from tuiplay.engine.parts.backups import explain_choice, explain_max, explain_mean
from tuiplay.engine.parts.base import BaseAgent, DoubleAgent, ExpectingAgent
from tuiplay.engine.parts.everything import Agent
from tuiplay.engine.parts.expected import ExpectedAgent, expected_error, explain_expected
from tuiplay.engine.parts.model import (
    BonusAgent,
    DynaAgent,
    explain_replays,
    imagine_untried,
    observe,
    recall,
    steps_since_tried,
)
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
from tuiplay.engine.parts.ranking import Ranking
from tuiplay.engine.parts.ratios import (
    RatioAgent,
    choose_with_ratio,
    explain_ratio,
    forget_with_ratios,
)
from tuiplay.engine.parts.starts import ExploringStarts
from tuiplay.engine.parts.state_window import (
    ByVisits,
    NStepPredictingAgent,
    WaitingAgent,
    WeighingAgent,
    explain_weight,
    explain_weighted_return,
    remember_with_ratio,
    sum_returns,
)
from tuiplay.engine.parts.traces import (
    FadingAgent,
    LambdaAgent,
    StateTraceAgent,
    TraceAgent,
    cut,
    explain_dutch,
    explain_traces,
    mark,
    mark_dutch,
    own_share,
    spread,
    spread_v,
    trace_of,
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
from tuiplay.engine.parts.window import (
    NStepAgent,
    WindowAgent,
    Windowed,
    back_up,
    explain_later,
    explain_return,
    explain_wait,
    forget,
    note_return,
    remember,
    return_as_sum,
    work_back,
)
from tuiplay.engine.storage import Table, Vector
