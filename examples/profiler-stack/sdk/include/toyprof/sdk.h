/* The profiler. Named in TOYPROF_TOOL, it records every range in the trace that TOYPROF_TRACE names. */
#ifndef TOYPROF_SDK_H
#define TOYPROF_SDK_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

const char *toyprof_sdk_version(void);

/* Writes the name of the `index`th GPU that the library has kernels for. Returns 0, or -1 past the last. */
int toyprof_sdk_gpu(size_t index, char *name, size_t size);

#ifdef __cplusplus
}
#endif
#endif
