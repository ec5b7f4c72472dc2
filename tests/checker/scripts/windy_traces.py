import numpy as np

WIND = [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]


class Windy:
    def reset(self):
        self.y, self.x = 3, 0
        return (self.y, self.x), {}

    def step(self, action):
        dy, dx = [(-1, 0), (1, 0), (0, -1), (0, 1)][action]
        self.y = min(6, max(0, self.y + dy - WIND[self.x]))
        self.x = min(9, max(0, self.x + dx))
        return (self.y, self.x), -1.0, (self.y, self.x) == (3, 7), False, {}


config = {"alpha": 0.2, "gamma": 0.99, "lambda": 0.8, "epsilon": 0.1}
rng, env, Q = np.random.default_rng(), Windy(), np.zeros((7, 10, 4))


def choose(state):
    return rng.integers(4) if rng.random() < config["epsilon"] else Q[state].argmax()


E = np.zeros_like(Q)
for _ in range(200):
    E[:] = 0
    state, done = env.reset()[0], False
    action = choose(state)
    while not done:
        after, reward, done, _, _ = env.step(action)
        following = choose(after)
        delta = reward + config["gamma"] * Q[after][following] - Q[state][action]
        E[state][action] += 1
        Q += config["alpha"] * delta * E
        E *= config["gamma"] * config["lambda"]
        state, action = after, following
