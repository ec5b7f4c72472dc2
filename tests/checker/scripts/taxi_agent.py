import gymnasium as gym
import numpy as np


class QLearningAgent:
    def __init__(self, n_states, n_actions, lr=0.2, gamma=0.95, epsilon=1.0):
        self.q_table = np.zeros((n_states, n_actions))
        self.n_actions = n_actions
        self.lr = lr
        self.gamma = gamma
        self.epsilon = epsilon
        self.rng = np.random.default_rng(0)

    def act(self, state):
        if self.rng.random() < self.epsilon:
            return int(self.rng.integers(self.n_actions))
        return int(np.argmax(self.q_table[state]))

    def learn(self, state, action, reward, next_state, terminated):
        best_next = np.argmax(self.q_table[next_state])
        target = reward if terminated else reward + self.gamma * best_next
        self.q_table[state, action] += self.lr * (target - self.q_table[state, action])

    def decay(self):
        self.epsilon = max(0.05, self.epsilon * 0.99)


def main():
    env = gym.make("Taxi-v4")
    env.reset(seed=0)
    agent = QLearningAgent(env.observation_space.n, env.action_space.n)
    scores = []
    for episode in range(1, 701):
        state, _ = env.reset()
        score, done = 0, False
        while not done:
            action = agent.act(state)
            next_state, reward, terminated, truncated, _ = env.step(action)
            agent.learn(state, action, reward, next_state, terminated)
            state = next_state
            score += reward
            done = terminated or truncated
        agent.decay()
        scores.append(score)
        if episode % 100 == 0:
            print(f"Episode {episode}: {np.mean(scores[-100:]):.1f}")
    env.close()


if __name__ == "__main__":
    main()
