#include <toyprof/sdk.h>

#include <stdio.h>

int main(void) {
    char name[64];
    for (size_t index = 0; toyprof_sdk_gpu(index, name, sizeof name) == 0; index++) puts(name);
    return 0;
}
