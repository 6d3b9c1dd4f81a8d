/* Writes traces: gzip files with a line "NANOSECONDS NAME" for each range. */
#ifndef TOYPROF_ROCPD_H
#define TOYPROF_ROCPD_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Adds a range to the trace at `path`, which is made if need be. Returns 0, or -1 on failure. */
int toyprof_rocpd_append(const char *path, const char *name, uint64_t nanoseconds);

#ifdef __cplusplus
}
#endif
#endif
