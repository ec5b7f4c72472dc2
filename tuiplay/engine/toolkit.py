"""Everything that a learning rule, built in or your own, is written with."""

from tuiplay.engine.agent import Agent, action_count
from tuiplay.engine.chance import below, uniform
from tuiplay.engine.model import imagine_untried, observe, recall, steps_since_tried
from tuiplay.engine.policy import argmax, choose, expected_q, greedy_probability, max_q
from tuiplay.engine.schedules import step_size
from tuiplay.engine.traces import cut, mark, spread
from tuiplay.engine.updates import nudge, update
from tuiplay.engine.window import back_up, forget, remember

__all__ = [
    "Agent",
    "action_count",
    "argmax",
    "back_up",
    "below",
    "choose",
    "cut",
    "expected_q",
    "forget",
    "greedy_probability",
    "imagine_untried",
    "mark",
    "max_q",
    "nudge",
    "observe",
    "recall",
    "remember",
    "spread",
    "step_size",
    "steps_since_tried",
    "uniform",
    "update",
]
