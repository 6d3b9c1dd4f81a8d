#include <toyprof/register.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef void attach_function(const char *runtime, void *table);

const char *toyprof_register_trace(void) {
    const char *path = getenv("TOYPROF_TRACE");
    return path && *path ? path : "trace.gz";
}

int toyprof_register_table(const char *runtime, void *table) {
    const char *path = getenv("TOYPROF_TOOL");
    if (!path || !*path) return 0;

    /* The tool stays loaded, since the table will point into it. */
    void *tool = dlopen(path, RTLD_NOW);
    attach_function *attach = tool ? (attach_function *)dlsym(tool, "toyprof_tool_attach") : NULL;
    if (!attach) {
        fprintf(stderr, "toyprof: %s\n", dlerror());
        return -1;
    }
    attach(runtime, table);
    return 0;
}
