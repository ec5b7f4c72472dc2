"""Lab 3: a robot in a small maze, trained with SARSA."""

import random
from collections import defaultdict

LAYOUT = ["S..#..", ".#...#", "...#..", "#.T..G"]
ACTIONS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


class Maze:
    def reset(self):
        self.pos, self.clock = (0, 0), 0
        return self.pos, {}

    def step(self, action):
        r, c = self.pos[0] + ACTIONS[action][0], self.pos[1] + ACTIONS[action][1]
        if 0 <= r < 4 and 0 <= c < 6 and LAYOUT[r][c] != "#":
            self.pos = (r, c)
        self.clock += 1
        tile = LAYOUT[self.pos[0]][self.pos[1]]
        reward = {"G": 10.0, "T": -10.0}.get(tile, -0.1)
        return self.pos, reward, tile in "GT", self.clock >= 80, {}


class Robot:
    alpha = 0.2
    gamma = 0.9
    epsilon = 0.1

    def __init__(self):
        self.Q = defaultdict(lambda: dict.fromkeys(ACTIONS, 0.0))

    def choose(self, state):
        if random.random() > self.epsilon:
            return random.choice(list(ACTIONS))
        return max(self.Q[state], key=self.Q[state].get)

    def update(self, s, a, r, s2, a2, terminal):
        onward = 0.0 if terminal else self.Q[s2][a2]
        self.Q[s][a] += self.alpha * (r + self.gamma * onward - self.Q[s][a])


random.seed(10)
maze, robot = Maze(), Robot()
goals = 0
for _ in range(400):
    s, _ = maze.reset()
    a = robot.choose(s)
    while True:
        s2, r, terminated, truncated, _ = maze.step(a)
        a2 = robot.choose(s2)
        robot.update(s, a, r, s2, a2, terminated)
        s, a = s2, a2
        if terminated or truncated:
            goals += r > 0
            break
print(f"goal reached in {goals} of 400 episodes")
