/* Stands in for the HIP runtime, and prints what each wrapper hands to it. */
#include <stdint.h>
#include <stdio.h>

struct wrapper {
    char magic[4];
    uint32_t version;
    const char *data;
    uint32_t number;
};

void **__hipRegisterFatBinary(const struct wrapper *wrapper) {
    static void *handle;
    printf("%.4s %u %.18s\n", wrapper->magic, wrapper->number, wrapper->data + 2);
    return &handle;
}

void __hipUnregisterFatBinary(void) {}
void __hipRegisterVar(void) {}
