/* Embeds the kernels as hipcc would, and lists the GPUs that they are for, also after `--split-gpu`. */
#define _GNU_SOURCE
#include <toyprof/sdk.h>

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { FAT = 0x48495046 };

/* What a HIP program hands to the runtime. kpack gives it another magic, and points it to a list of archives. */
struct wrapper {
    uint32_t magic, version;
    const char *data;
    uint64_t number;
};

__asm__(".pushsection .hip_fatbin, \"a\"\n"
        ".balign 4096\n"
        "kernel_bundle: .incbin \"" KERNEL_BUNDLE "\"\n"
        ".popsection");
extern const char kernel_bundle[] __attribute__((visibility("hidden")));

__attribute__((section(".hipFatBinSegment"), aligned(8), used))
static volatile struct wrapper wrapper = {FAT, 1, kernel_bundle, 0};

static uint64_t take_number(const char **cursor) {
    uint64_t number;
    memcpy(&number, *cursor, sizeof number);
    *cursor += sizeof number;
    return number;
}

static int gpu_in_bundle(size_t index, char *name, size_t size) {
    const char *cursor = wrapper.data + strlen("__CLANG_OFFLOAD_BUNDLE__");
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

/* The data is MessagePack, whose first value is a path such as ../.kpack/NAME_@GFXARCH@.kpack. */
static int gpu_in_archives(size_t index, char *name, size_t size) {
    Dl_info library;
    if (!dladdr(wrapper.data, &library)) return -1;
    const char *path = strstr(wrapper.data, "../");
    char pattern[PATH_MAX];
    int stem = snprintf(pattern, sizeof pattern, "%.*s/%.*s*.kpack",
                        (int)(strrchr(library.dli_fname, '/') - library.dli_fname), library.dli_fname,
                        (int)strcspn(path, "@"), path) - (int)strlen("*.kpack");
    glob_t archives;
    int is_there = glob(pattern, 0, NULL, &archives) == 0 && index < archives.gl_pathc;
    if (is_there) {
        const char *gpu = archives.gl_pathv[index] + stem;
        snprintf(name, size, "%.*s", (int)strcspn(gpu, "."), gpu);
    }
    globfree(&archives);
    return is_there ? 0 : -1;
}

int toyprof_sdk_gpu(size_t index, char *name, size_t size) {
    return wrapper.magic == FAT ? gpu_in_bundle(index, name, size) : gpu_in_archives(index, name, size);
}
