"""Everything that a learning rule, built in or your own, is written with."""

from tuiplay.engine.agent import Agent, action_count
from tuiplay.engine.chance import below, uniform
from tuiplay.engine.journal import note
from tuiplay.engine.model import (
    explain_replays,
    imagine_untried,
    observe,
    recall,
    steps_since_tried,
)
from tuiplay.engine.policy import argmax, choose, expected_q, greedy_probability, max_q
from tuiplay.engine.record import Record
from tuiplay.engine.schedules import step_size
from tuiplay.engine.sums import given, number
from tuiplay.engine.traces import cut, explain_traces, mark, spread
from tuiplay.engine.updates import nudge, update
from tuiplay.engine.window import back_up, explain_return, forget, remember

__all__ = [
    "Agent",
    "Record",
    "action_count",
    "argmax",
    "back_up",
    "below",
    "choose",
    "cut",
    "expected_q",
    "explain_replays",
    "explain_return",
    "explain_traces",
    "forget",
    "given",
    "greedy_probability",
    "imagine_untried",
    "mark",
    "max_q",
    "note",
    "nudge",
    "number",
    "observe",
    "recall",
    "remember",
    "spread",
    "step_size",
    "steps_since_tried",
    "uniform",
    "update",
]
