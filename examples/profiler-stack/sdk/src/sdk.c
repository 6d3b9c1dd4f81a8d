#include <toyprof/demangle.h>
#include <toyprof/register.h>
#include <toyprof/rocpd.h>
#include <toyprof/roctx.h>
#include <toyprof/sdk.h>

#include <stdio.h>
#include <string.h>
#include <time.h>

/* Ranges nested more deeply are counted, but not recorded. */
enum { MAX_DEPTH = 64 };

struct range {
    const char *symbol;
    uint64_t start;
};

static _Thread_local struct range open_ranges[MAX_DEPTH];
static _Thread_local size_t depth;

static uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void push(const char *symbol) {
    if (depth < MAX_DEPTH) open_ranges[depth] = (struct range){symbol, now()};
    depth++;
}

static void pop(void) {
    if (depth == 0 || --depth >= MAX_DEPTH) return;
    uint64_t elapsed = now() - open_ranges[depth].start;
    char name[128];
    toyprof_demangle(open_ranges[depth].symbol, name, sizeof name);
    const char *trace = toyprof_register_trace();
    if (toyprof_rocpd_append(trace, name, elapsed) != 0) perror(trace);
}

void toyprof_tool_attach(const char *runtime, void *table) {
    if (strcmp(runtime, "roctx") == 0)
        *(struct toyprof_roctx_table *)table = (struct toyprof_roctx_table){push, pop};
}

const char *toyprof_sdk_version(void) { return VERSION; }
