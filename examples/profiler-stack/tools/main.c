#include "summary.h"

#include <toyprof/decoder.h>
#include <toyprof/sdk.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] = "usage: toyprof record TRACE PROGRAM [ARGUMENT...]\n"
                            "       toyprof report TRACE\n"
                            "       toyprof gpus\n"
                            "       toyprof --version\n";

static int record(const char *trace, char **command) {
    /* The program must load the very SDK that this tool did, wherever that is installed. */
    Dl_info sdk;
    if (!dladdr(toyprof_sdk_version(), &sdk)) return 1;
    setenv("TOYPROF_TOOL", sdk.dli_fname, 1);
    setenv("TOYPROF_TRACE", trace, 1);
    execvp(command[0], command);
    perror(command[0]);
    return 127;
}

static int report(const char *trace) {
    static struct summary summary;
    if (toyprof_decode(trace, summary_add, &summary) != 0) {
        fprintf(stderr, "toyprof: %s is no readable trace\n", trace);
        return 1;
    }
    summary_print(&summary);
    return 0;
}

static int list_gpus(void) {
    char name[64];
    for (size_t index = 0; toyprof_sdk_gpu(index, name, sizeof name) == 0; index++) puts(name);
    return 0;
}

int main(int argc, char **argv) {
    if (argc >= 4 && strcmp(argv[1], "record") == 0) return record(argv[2], argv + 3);
    if (argc == 3 && strcmp(argv[1], "report") == 0) return report(argv[2]);
    if (argc == 2 && strcmp(argv[1], "gpus") == 0) return list_gpus();
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return printf("toyprof %s, SDK %s\n", VERSION, toyprof_sdk_version()) < 0;
    fputs(usage, stderr);
    return 2;
}
