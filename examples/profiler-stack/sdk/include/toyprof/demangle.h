/* Makes the symbols of kernels readable. */
#ifndef TOYPROF_DEMANGLE_H
#define TOYPROF_DEMANGLE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the name of a global C++ function ("saxpy" for "_Z5saxpyfPfS_"), or else `symbol` itself. */
void toyprof_demangle(const char *symbol, char *name, size_t size);

#ifdef __cplusplus
}
#endif
#endif
