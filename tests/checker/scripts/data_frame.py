import numpy as np
import pandas as pd


class Maze:
    def reset(self):
        self.place = [0, 0]
        return list(self.place)

    def step(self, action):
        axis, way = divmod(action, 2)
        self.place[axis] = min(2, max(0, self.place[axis] + 2 * way - 1))
        if self.place in ([1, 1], [2, 2]):
            return "terminal", 1 if self.place == [2, 2] else -1, True
        return list(self.place), 0, False


class Brain:
    def __init__(self, lr=0.1, reward_decay=0.9, e_greedy=0.9):
        self.lr, self.gamma, self.epsilon = lr, reward_decay, e_greedy
        self.q_table = pd.DataFrame(columns=range(4), dtype=float)

    def meet(self, state):
        if state not in self.q_table.index:
            self.q_table.loc[state] = 0.0

    def choose(self, state):
        self.meet(state)
        row = self.q_table.loc[state]
        greedy = np.random.uniform() < self.epsilon
        return np.random.choice(row[row == row.max()].index if greedy else 4)

    def learn(self, s, a, r, s_):
        self.meet(s_)
        target = r if s_ == "terminal" else r + self.gamma * self.q_table.loc[s_].max()
        self.q_table.loc[s, a] += self.lr * (target - self.q_table.loc[s, a])


env, brain = Maze(), Brain()
for _ in range(100):
    observation, done = env.reset(), False
    while not done:
        action = brain.choose(str(observation))
        observation_, reward, done = env.step(action)
        brain.learn(str(observation), action, reward, str(observation_))
        observation = observation_
