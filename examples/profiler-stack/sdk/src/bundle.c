/* Embeds the kernels in the section where hipcc would put them, and lists the GPUs that they are for. */
#include <toyprof/sdk.h>

#include <stdint.h>
#include <stdio.h>
#include <string.h>

__asm__(".pushsection .hip_fatbin, \"a\"\n"
        ".balign 4096\n"
        "kernel_bundle: .incbin \"" KERNEL_BUNDLE "\"\n"
        ".popsection");
extern const char kernel_bundle[] __attribute__((visibility("hidden")));

static uint64_t take_number(const char **cursor) {
    uint64_t number;
    memcpy(&number, *cursor, sizeof number);
    *cursor += sizeof number;
    return number;
}

int toyprof_sdk_gpu(size_t index, char *name, size_t size) {
    const char *cursor = kernel_bundle + strlen("__CLANG_OFFLOAD_BUNDLE__");
    for (uint64_t entries = take_number(&cursor); entries > 0; entries--) {
        cursor += 2 * sizeof(uint64_t); /* The code's offset and size. */
        uint64_t length = take_number(&cursor);
        char id[128];
        snprintf(id, sizeof id, "%.*s", (int)length, cursor);
        cursor += length;

        const char *gpu = strstr(id, "gfx");
        if (gpu && index-- == 0) {
            snprintf(name, size, "%s", gpu);
            return 0;
        }
    }
    return -1;
}
