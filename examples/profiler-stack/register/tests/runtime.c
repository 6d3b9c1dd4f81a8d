/* Registers a table, and succeeds if its entry is then the first argument. */
#include <toyprof/register.h>

#include <string.h>

int main(int argc, char **argv) {
    const char *entry = "original";
    return argc != 2 || toyprof_register_table("test", &entry) != 0 || strcmp(entry, argv[1]) != 0;
}
