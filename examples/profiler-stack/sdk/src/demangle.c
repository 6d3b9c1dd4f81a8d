#include <toyprof/demangle.h>

#include <stdio.h>

void toyprof_demangle(const char *symbol, char *name, size_t size) {
    int length, start;
    if (sscanf(symbol, "_Z%4d%n", &length, &start) == 1 && length > 0)
        snprintf(name, size, "%.*s", length, symbol + start);
    else
        snprintf(name, size, "%s", symbol);
}
