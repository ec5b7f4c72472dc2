"""An n-step rule that is also right: after a time-out, each waiting step reads Q(S′, A′) anew.

The built-ins read it once. The two differ only where that very pair is among those that wait.
"""

from tuiplay.engine.toolkit import WindowAgent, back_up, choose, remember


def learn(
    agent: WindowAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> int:
    remember(agent.window, S, A, R)
    A2 = choose(agent, S2)
    while agent.window.length:
        back_up(agent, 1, agent.Q[S2, A2])
    return A2
