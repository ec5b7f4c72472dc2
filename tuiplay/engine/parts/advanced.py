"""The part of `toolkit.py` that the one-step rules do without, and the first frame too."""

# ruff: noqa: F401
from tuiplay.engine.parts.actor import (
    Actor,
    cautious_step,
    explain_actor,
    explain_critic,
    note_actor,
)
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
