/* Reads traces, compressed or not. */
#ifndef TOYPROF_DECODER_H
#define TOYPROF_DECODER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void toyprof_visitor(const char *name, uint64_t nanoseconds, void *context);

/* Calls `visit` for each range in the trace at `path`. Returns 0, or -1 if it is no readable trace. */
int toyprof_decode(const char *path, toyprof_visitor *visit, void *context);

#ifdef __cplusplus
}
#endif
#endif
