# prioritized-sweeping: cannot tell
import heapq
from collections import defaultdict

model, before, queue = {}, defaultdict(set), []


def error(agent, s, a):
    r, s2, done = model[s, a]
    return r + (0 if done else agent.gamma * agent.Q[s2].max()) - agent.Q[s, a]


def offer(agent, s, a):
    if abs(error(agent, s, a)) > 1e-4:
        heapq.heappush(queue, (-abs(error(agent, s, a)), s, a))


def learn(agent, S, A, R, S2, terminated, truncated):
    model[S, A] = R, S2, terminated
    before[S2].add((S, A))
    offer(agent, S, A)
    for _ in range(min(agent.planning_steps, len(queue))):
        _, s, a = heapq.heappop(queue)
        agent.Q[s, a] += agent.alpha * error(agent, s, a)
        for pair in before[s]:
            offer(agent, *pair)
