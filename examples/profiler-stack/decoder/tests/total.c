/* Prints the sum of the ranges in a trace. */
#include <toyprof/decoder.h>

#include <inttypes.h>
#include <stdio.h>

static void add(const char *name, uint64_t nanoseconds, void *total) {
    (void)name;
    *(uint64_t *)total += nanoseconds;
}

int main(int argc, char **argv) {
    uint64_t total = 0;
    if (argc == 2 && toyprof_decode(argv[1], add, &total) == 0)
        printf("%" PRIu64 "\n", total);
    else
        puts("no trace");
    return 0;
}
