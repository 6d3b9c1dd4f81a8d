#include "summary.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static struct row *row_for(struct summary *summary, const char *name) {
    for (size_t index = 0; index < summary->used; index++)
        if (strcmp(summary->rows[index].name, name) == 0) return &summary->rows[index];
    if (summary->used == SUMMARY_ROWS) return &summary->rows[SUMMARY_ROWS - 1];

    struct row *row = &summary->rows[summary->used++];
    snprintf(row->name, sizeof row->name, "%s", summary->used == SUMMARY_ROWS ? "(others)" : name);
    return row;
}

void summary_add(const char *name, uint64_t nanoseconds, void *summary) {
    struct row *row = row_for(summary, name);
    row->calls++;
    row->nanoseconds += nanoseconds;
}

void summary_print(const struct summary *summary) {
    printf("%8s %14s  %s\n", "calls", "nanoseconds", "name");
    for (const struct row *row = summary->rows; row < summary->rows + summary->used; row++)
        printf("%8" PRIu64 " %14" PRIu64 "  %s\n", row->calls, row->nanoseconds, row->name);
}
