import random

GAMMA, ALPHA, EPSILON = 0.95, 0.05, 0.3


class Corridor:
    def reset(self):
        self.cell, self.clock = 0, 0
        return self.cell

    def step(self, move):
        self.cell, self.clock = max(0, self.cell + (1 if move == "right" else -1)), self.clock + 1
        return self.cell, 5 if self.cell == 5 else -0.1, self.cell == 5 or self.clock == 60


MOVES = ["left", "right"]
world, table = Corridor(), {cell: dict.fromkeys(MOVES, 0.0) for cell in range(6)}
for _ in range(600):
    cell, done, memory = world.reset(), False, []
    while not done:
        exploring = random.random() < EPSILON
        move = random.choice(MOVES) if exploring else max(table[cell], key=table[cell].get)
        after, pay, done = world.step(move)
        memory.append((cell, move, pay))
        cell = after
    G = 0
    for t in reversed(range(len(memory))):
        cell, move, pay = memory[t]
        G = GAMMA * G + pay
        if (cell, move) not in [step[:2] for step in memory[:t]]:
            table[cell][move] += ALPHA * (G - table[cell][move])
