# The recycling robot (Example 3.3) as a Gymnasium environment. It is a continuing task,
# so I cut it into shifts of 40 steps.
import gymnasium as gym
import numpy as np
from gymnasium import spaces

SEARCH, WAIT, RECHARGE = range(3)


class Recycler(gym.Env):
    def __init__(self):
        self.observation_space = spaces.Dict({"battery": spaces.Discrete(4)})
        self.action_space = spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.battery = int(self.np_random.integers(4))
        return {"battery": self.battery}, {}

    def step(self, action):
        reward = 0.0
        if action == RECHARGE:
            self.battery = 3
        elif action == WAIT:
            reward = 0.5
        elif self.battery == 0:
            self.battery, reward = 3, -3.0
        else:
            self.battery -= int(self.np_random.random() < 0.6)
            reward = 2.0
        return {"battery": self.battery}, reward, False, False, {}


gym.register("Recycler-v0", entry_point=Recycler, max_episode_steps=40)
env = gym.make("Recycler-v0")
env.reset(seed=17)
env.action_space.seed(17)
rng = np.random.default_rng(170)

theta = np.full(4 * 3, 5.0)  # flat table, three entries for each battery level
visits = np.zeros(4 * 3, dtype=int)
gamma, epsilon = 0.85, 0.2

for _shift in range(200):
    base = 3 * env.reset()[0]["battery"]
    truncated = False
    while not truncated:
        greedy = int(theta[base : base + 3].argmax())
        action = greedy if rng.random() >= epsilon else int(env.action_space.sample())
        obs, reward, _, truncated, _ = env.step(action)
        i, base = base + action, 3 * obs["battery"]
        visits[i] += 1
        theta[i] += (reward + gamma * theta[base : base + 3].max() - theta[i]) / visits[i] ** 0.6

for level, row in enumerate(theta.reshape(4, 3)):
    print(level, row.round(2), ["search", "wait", "recharge"][row.argmax()])
