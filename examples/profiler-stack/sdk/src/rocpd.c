#include <toyprof/rocpd.h>

#include <inttypes.h>
#include <zlib.h>

int toyprof_rocpd_append(const char *path, const char *name, uint64_t nanoseconds) {
    gzFile trace = gzopen(path, "ab");
    if (!trace) return -1;
    int written = gzprintf(trace, "%" PRIu64 " %s\n", nanoseconds, name);
    return gzclose(trace) == Z_OK && written > 0 ? 0 : -1;
}
