/* A tool that replaces the one entry of the test runtime's table. */
#include <toyprof/register.h>

#include <string.h>

void toyprof_tool_attach(const char *runtime, void *table) {
    if (strcmp(runtime, "test") == 0) *(const char **)table = "replaced";
}
