/* A program worth profiling: it runs the SDK's kernel on the CPU, under the kernel's symbol. */
#include <toyprof/roctx.h>

enum { LANES = 64, ROUNDS = 3 };

int main(void) {
    float y[LANES] = {0};
    toyprof_push("workload");
    for (int round = 0; round < ROUNDS; round++) {
        toyprof_push("_Z5saxpyfPKfPf");
        for (int lane = 0; lane < LANES; lane++) y[lane] += 2.0f * (float)lane;
        toyprof_pop();
    }
    toyprof_pop();
    return y[1] != 2.0f * ROUNDS;
}
