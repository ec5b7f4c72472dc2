import enum

import numpy as np


class Move(enum.Enum):
    UP, DOWN, LEFT, RIGHT = (-1, 0), (1, 0), (0, -1), (0, 1)


class Room:
    def reset(self):
        self.row, self.col = 0, 0
        return 0

    def step(self, move):
        self.row = int(np.clip(self.row + move.value[0], 0, 3))
        self.col = int(np.clip(self.col + move.value[1], 0, 4))
        return 5 * self.row + self.col, -1, (self.row, self.col) == (3, 4), None


class Agent:
    def __init__(self, info):
        self.step_size, self.discount, self.epsilon = info
        self.q, self.rand = np.zeros((20, 4)), np.random.RandomState()

    def choose(self, state):
        return self.rand.randint(4) if self.rand.rand() < self.epsilon else self.q[state].argmax()

    def agent_start(self, state):
        self.last = state, self.choose(state)
        return self.last[1]

    def agent_step(self, reward, state):
        action = self.choose(state)
        target = reward + self.discount * self.q[state, action]
        self.q[self.last] += self.step_size * (target - self.q[self.last])
        self.last = state, action
        return action

    def agent_end(self, reward):
        self.q[self.last] += self.step_size * (reward - self.q[self.last])


room, agent = Room(), Agent((0.5, 0.8, 0.1))
for _ in range(300):
    action = agent.agent_start(room.reset())
    while True:
        state, reward, terminal, _ = room.step(list(Move)[action])
        if terminal:
            agent.agent_end(reward)
            break
        action = agent.agent_step(reward, state)
