import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

LEARNING_RATE = 0.2
DISCOUNT = 0.98
EPISODES = 700

np.random.seed(9)
env = gym.make("MountainCar-v0")
env.reset(seed=9)
env.action_space.seed(9)
pos_bins = np.linspace(-1.2, 0.6, 13)[1:-1]
vel_bins = np.linspace(-0.07, 0.07, 13)[1:-1]
q_table = np.random.uniform(-1, 0, size=(12, 12, 3))

epsilon = 0.3
steps_taken = []
for _ in range(EPISODES):
    (position, velocity), _ = env.reset()
    p, v = np.digitize(position, pos_bins), np.digitize(velocity, vel_bins)
    terminated, truncated, steps = False, False, 0
    while not terminated and not truncated:
        if np.random.random() > epsilon:
            action = np.argmax(q_table[p, v])
        else:
            action = env.action_space.sample()
        (position, velocity), reward, terminated, truncated, _ = env.step(action)
        p2, v2 = np.digitize(position, pos_bins), np.digitize(velocity, vel_bins)
        max_future_q = 0.0 if terminated else q_table[p2, v2].max()
        current_q = q_table[p, v, action]
        new_q = current_q + LEARNING_RATE * (reward + DISCOUNT * max_future_q - current_q)
        q_table[p, v, action] = new_q
        p, v = p2, v2
        steps += 1
    epsilon = max(epsilon - 0.0006, 0.01)
    steps_taken.append(steps)

print("reached the flag", sum(n < 200 for n in steps_taken), "times")
plt.imshow(q_table.max(axis=2).T, origin="lower")
plt.colorbar()
plt.show()
