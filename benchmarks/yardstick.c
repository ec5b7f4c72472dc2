/* SARSA on the cliff and nothing else. Prints the steps that it took. */
#include <stdint.h>
#include <stdio.h>

enum { START = 36, GOAL = 47, PAIRS = 192 };
static int moves[PAIRS] = {MOVES};
static double rewards[PAIRS] = {REWARDS};
static double q[PAIRS];
static uint64_t counter = 1;

/* SplitMix64 */
static inline double draw(void) {
    counter += 0x9e3779b97f4a7c15u;
    uint64_t mixed = (counter ^ (counter >> 30)) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebu;
    return ((mixed ^ (mixed >> 31)) >> 11) * 0x1p-53;
}

static inline int act(int state) {
    const double *values = &q[4 * state];
    double chance = draw(), highest = values[0];
    if (chance < 0.1) return (int)(chance * 40);
    int chosen = 0, equal = 1;
    for (int action = 1; action < 4; action++) {
        if (values[action] > highest) {
            highest = values[action];
            chosen = action;
            equal = 1;
        } else if (values[action] == highest && draw() * ++equal < 1) {
            chosen = action;
        }
    }
    return chosen;
}

int main(void) {
    long taken = 0;
    for (int run = 0; run < 4000; run++) {
        for (int pair = 0; pair < PAIRS; pair++) q[pair] = 0;
        for (int episode = 0; episode < 500; episode++) {
            int state = START, action = act(state);
            while (state != GOAL) {
                int pair = 4 * state + action;
                state = moves[pair];
                action = act(state);
                q[pair] += 0.5 * (rewards[pair] + q[4 * state + action] - q[pair]);
                taken++;
            }
        }
    }
    printf("%ld\n", taken);
}
