import itertools

import gymnasium as gym
import numpy as np


def n_step(env, n, alpha, gamma, eps, episodes):
    Q = np.zeros((48, 4))

    def act(s):
        return np.random.randint(4) if np.random.rand() < eps else int(Q[s].argmax())

    for _ in range(episodes):
        S, R, T = [env.reset()[0]], [0], np.inf
        A = [act(S[0])]
        for t in itertools.count():
            if t < T:
                s, r, done, _, _ = env.step(A[t])
                S.append(s)
                R.append(r)
                if done:
                    T = t + 1
                else:
                    A.append(act(s))
            tau = t - n + 1
            if tau >= 0:
                G = sum(gamma ** (i - tau - 1) * R[i] for i in range(tau + 1, min(tau + n, T) + 1))
                if tau + n < T:
                    G += gamma**n * Q[S[tau + n], A[tau + n]]
                Q[S[tau], A[tau]] += alpha * (G - Q[S[tau], A[tau]])
            if tau == T - 1:
                break
    return Q


n_step(gym.make("CliffWalking-v1"), 4, 0.3, 0.97, 0.1, 500)
