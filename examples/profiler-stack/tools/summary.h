/* Adds up ranges by name. */
#ifndef TOYPROF_SUMMARY_H
#define TOYPROF_SUMMARY_H

#include <stddef.h>
#include <stdint.h>

enum { SUMMARY_ROWS = 256 };

/* Zeroed, it is empty. */
struct summary {
    size_t used;
    struct row {
        char name[128];
        uint64_t calls, nanoseconds;
    } rows[SUMMARY_ROWS];
};

/* A visitor for toyprof_decode. Once the rows run out, further names share the last one. */
void summary_add(const char *name, uint64_t nanoseconds, void *summary);

void summary_print(const struct summary *summary);

#endif
