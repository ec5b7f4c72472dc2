"""The mistakes that the checker can name, in a student's words."""

ADVICE = {
    # The target.
    "max-for-next-action": "it uses the max over Q(S′, ·) in place of A′, as Q-learning does.",
    "sample-for-max": "it uses a sampled A′, as SARSA does, in place of the max or the mean.",
    "mean-for-max": "it uses the mean under the exploring policy, as Expected SARSA does.",
    "other-action": "the action taken is not the A′ of the update. Choose A′ once, and take that "
    "one next.",
    "same-action": "it looks up Q(S′, A), with the action just taken, and not the best or the next "
    "one in S′.",
    "argmax-for-max": "it uses argmax, the number of the best action, where max, its value, is "
    "meant.",
    "wrong-values": "its target is made from the wrong entries of the table.",
    "wrong-state": "it updates the wrong state. The update is for S, where the action was taken.",
    "wrong-action": "it updates the wrong action. The update is for A, which was taken in S, and "
    "not for A′.",
    "whole-row": "it updates every action of S, and not only the one that was taken.",
    "stale-start": "it does not start an episode from the state that `reset` returns.",
    "stale-state": "the state is never moved on. After each update, S must become S′.",
    "stale-action": "the action is never moved on. Choose one at every step: in SARSA, A must "
    "become A′.",
    "epsilon-not-divided": "ε is not divided by the number of actions, so the probabilities in its "
    "expectation do not sum to 1.",
    "wrong-probabilities": "the probabilities in its expectation do not sum to 1.",
    "ties-not-shared": "where actions tie for best, each gets all of 1 − ε in its expectation. "
    "They must share it.",
    "missing-gamma": "γ is missing or misplaced: the updates are right only when γ = 1.",
    "wrong-return": "its return adds up the wrong rewards.",
    "one-table": "one table both picks the best action and gives its value. In Double Q-learning "
    "the other table gives the value.",
    "same-roles": "its two tables do not change roles. The one that is updated picks the action, "
    "and the other gives its value.",
    # The ends of episodes.
    "past-the-end": "it bootstraps past the end. After termination the target is R alone.",
    "inverted-end": "its test of the episode's end is the wrong way round. The target is R alone "
    "after termination, and takes in the value of S′ at every other step.",
    "time-out-as-end": "it takes a time-out for the end. After truncation S′ still has a value.",
    "lost-tail": "it loses the n-step tail. At an episode's end, every waiting step is updated.",
    "one-episode": "only its first episode takes any steps. Set `done` back to False after each "
    "reset.",
    "last-step-skipped": "it never learns from an episode's last step. Update before leaving the "
    "loop.",
    # The update.
    "missing-alpha": "α is missing: the old value is replaced outright.",
    "assigned-not-added": "it writes = where += is meant, so the old value is lost.",
    "added-not-assigned": "it writes += where = is meant, so the old value is counted twice.",
    "wrong-formula": "its update is not old + α × (R + γ × what follows − old).",
    "swapped-settings": "α and γ have changed places.",
    "setting-out-of-range": "α and γ must each be from 0 to 1.",
    "misplaced-bracket": "a bracket is misplaced. α multiplies all of (target − old value).",
    "subtracted-twice": "it takes the old value off twice. Write (1 − α) × old + α × target, or "
    "old + α × (target − old), and not a mixture.",
    "swapped-weights": "α and 1 − α have changed places. α is the weight of the new target.",
    "wrong-sign": "a sign is wrong. It should add α × (R + γ × what follows − old value).",
    "out-of-bounds": "its values go beyond what the rewards allow. Check signs, and that the old "
    "value is subtracted.",
    "shared-rows": "every state has the very same row, so each update changes them all. Make a new "
    "row for each: `[row] * n` and `dict.fromkeys` only repeat one.",
    "table-forgotten": "its table is made anew for each episode, so it forgets what it learned.",
    "never-updates": "its table never changes. The update is not reached, or its result is not "
    "stored in the table.",
    "own-constants": "it uses numbers of its own in place of the settings. Read agent.alpha, "
    "agent.gamma, agent.epsilon and so on.",
    "four-actions": "it is right only in a world with four actions. Take their number from "
    "action_count(agent, S).",
    "integer-table": "its table holds whole numbers, so each update is cut off. Make it of floats.",
    # More than one step.
    "one-step-only": "it makes a one-step update of the latest pair, and no more.",
    "last-visit": "it uses each pair's last visit. Going backward, the first that you meet is the "
    "last.",
    "steps-kept": "its list of steps is kept from one episode to the next. Empty it at each end.",
    "no-model": "it replays only its latest steps. Dyna keeps a model of every pair that it has "
    "tried, and plans from any of them.",
    "real-for-remembered": "its planning uses the real step's R or S′ in place of the model's.",
    "traces-kept": "its traces are kept from one episode to the next. Each episode starts at 0.",
    "traces-not-cut": "its traces go on after an exploratory action. Q(λ) cuts them there.",
    "trace-decay": "its traces do not fade by γ × λ at each step.",
    # How it acts.
    "worst-action": "it takes the action with the lowest value: argmin where argmax is meant.",
    "inverted-epsilon": "its test of ε is the wrong way round: it explores with chance 1 − ε.",
    "never-explores": "it never explores, so it cannot find out that another action is better.",
    "not-greedy": "it is greedy far less often than ε says. Check the random number, and the row "
    "that it takes the argmax of.",
    "stale-draw": "one random number decides for many steps, so an episode is all greedy or all "
    "random. ε-greedy draws anew at every step.",
    "unused-probabilities": "it works out the probabilities of its actions, and then draws without "
    "them. Give them to `choice` as `p=`, or to `choices` as `weights=`.",
    "missing-actions": "it never explores some of the actions. Take their number from the world.",
    "chosen-in-old-state": "it chooses A′ by the values of S, where it was, and not of S′.",
    "unused-tables": "it acts on agent.Q, which it never updates. Keep Q1 + Q2 there, or write an "
    "act method.",
    "other-policy": "it takes actions that the built-in's policy never would.",
    "other-rule": "it follows another rule.",
    "unknown": "none of the usual mistakes fits. Work the step above through by hand.",
}
