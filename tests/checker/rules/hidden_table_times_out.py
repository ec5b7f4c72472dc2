# q-learning: time-out-as-end
values = {}


def learn(agent, S, A, R, S2, terminated, truncated):
    row = [values.get((S2, a), 0.0) for a in range(agent.Q.shape[1])]
    old, target = values.get((S, A), 0.0), R
    if not (terminated or truncated):
        target += agent.gamma * max(row)
    agent.Q[S, A] = values[S, A] = old + agent.alpha * (target - old)  # here
