/* SARSA on the mountain car with 8 tilings, and nothing else. Prints the steps that it took. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef double Row __attribute__((vector_size(32))); /* The three actions, and one spare. */
static Row w[8 * 9 * 9];

static inline Row look(double x, double v, int *active) {
    int along = (x + 1.2) * (64 / 1.7), up = (v + 0.07) * (64 / 0.14);
    Row sum = {0};
    for (int k = 0; k < 8; k++) {
        active[k] = 81 * k + 9 * ((along + k) >> 3) + ((up + (3 * k & 7)) >> 3);
        sum += w[active[k]];
    }
    return sum;
}

static inline int act(Row values) {
    int chosen = 0, equal = 1;
    for (int action = 1; action < 3; action++) {
        if (values[action] > values[chosen]) {
            chosen = action;
            equal = 1;
        } else if (values[action] == values[chosen] && drand48() * ++equal < 1) {
            chosen = action;
        }
    }
    return chosen;
}

int main(void) {
    long taken = 0;
    for (int run = 0; run < 100; run++) {
        memset(w, 0, sizeof w);
        for (int episode = 0; episode < 500; episode++) {
            double x = 0.2 * drand48() - 0.6, v = 0;
            int active[8], following[8], action = act(look(x, v, active));
            for (int step = 0; step < 10000 && x < 0.5; step++, taken++) {
                v += 0.001 * (action - 1) - 0.0025 * cos(3 * x);
                v = v > 0.07 ? 0.07 : v < -0.07 ? -0.07 : v;
                x += v;
                if (x <= -1.2) x = -1.2, v = 0;
                Row values = {0};
                if (x < 0.5) values = look(x, v, following);
                int chosen = act(values);
                double error = values[chosen] - 1;
                for (int k = 0; k < 8; k++) error -= w[active[k]][action];
                for (int k = 0; k < 8; k++) w[active[k]][action] += error / 16;
                memcpy(active, following, sizeof active);
                action = chosen;
            }
        }
    }
    printf("%ld\n", taken);
}
