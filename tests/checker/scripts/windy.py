"""n-step Sarsa in the windy gridworld, following the box in section 7.2."""

import math
import random

WIND = [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]
MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]


class WindyGridworld:
    def reset(self):
        self.row, self.col = 3, 0
        return self.row, self.col

    def step(self, action):
        dr, dc = MOVES[action]
        self.row = min(max(self.row + dr - WIND[self.col], 0), 6)
        self.col = min(max(self.col + dc, 0), 9)
        position = (self.row, self.col)
        return position, -1, position == (3, 7), {}


def policy(Q, state, epsilon):
    if random.random() < epsilon:
        return random.randrange(4)
    best = max(Q[state, a] for a in range(4))
    return random.choice([a for a in range(4) if Q[state, a] == best])


def n_step_sarsa(env, n, alpha, gamma, epsilon, episodes):
    Q = {((r, c), a): 0.0 for r in range(7) for c in range(10) for a in range(4)}
    lengths = []
    for _ in range(episodes):
        S = [env.reset()]
        A = [policy(Q, S[0], epsilon)]
        R = [0]
        T, t = math.inf, 0
        while True:
            if t < T:
                state, reward, done, _ = env.step(A[t])
                S.append(state)
                R.append(reward)
                if done:
                    T = t + 1
                else:
                    A.append(policy(Q, state, epsilon))
            tau = t - n + 1
            if tau >= 0:
                G = sum(gamma ** (i - tau - 1) * R[i] for i in range(tau + 1, min(tau + n, T) + 1))
                if tau + n < T:
                    G += gamma**n * Q[S[tau + n], A[tau + n]]
                Q[S[tau], A[tau]] += alpha * (G - Q[S[tau], A[tau]])
            if tau == T - 1:
                break
            t += 1
        lengths.append(T)
    return Q, lengths


if __name__ == "__main__":
    random.seed(5)
    Q, lengths = n_step_sarsa(WindyGridworld(), 4, 0.25, 0.97, 0.1, 250)
    print("average length at the end:", sum(lengths[-50:]) / 50)
