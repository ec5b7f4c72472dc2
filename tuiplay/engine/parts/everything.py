"""The agent of a rule that declares nothing."""

from tuiplay.engine.parts.base import DoubleAgent, ExpectingAgent
from tuiplay.engine.parts.model import BonusAgent
from tuiplay.engine.parts.traces import TraceAgent
from tuiplay.engine.parts.window import NStepAgent


class Agent(DoubleAgent, BonusAgent, ExpectingAgent, TraceAgent, NStepAgent):
    """Every standard part and setting. What the rule leaves alone costs next to nothing."""
