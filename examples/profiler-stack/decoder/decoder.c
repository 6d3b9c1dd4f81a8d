#include <toyprof/decoder.h>

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <zlib.h>

int toyprof_decode(const char *path, toyprof_visitor *visit, void *context) {
    gzFile trace = gzopen(path, "rb");
    if (!trace) return -1;

    bool valid = true;
    for (char line[256]; valid && gzgets(trace, line, sizeof line);) {
        uint64_t nanoseconds;
        char name[128];
        valid = sscanf(line, "%" SCNu64 " %127[^\n]", &nanoseconds, name) == 2;
        if (valid) visit(name, nanoseconds, context);
    }
    return gzclose(trace) == Z_OK && valid ? 0 : -1;
}
