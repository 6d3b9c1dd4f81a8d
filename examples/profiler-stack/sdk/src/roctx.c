#include <toyprof/register.h>
#include <toyprof/roctx.h>

static struct toyprof_roctx_table table;

__attribute__((constructor)) static void offer_table(void) { toyprof_register_table("roctx", &table); }

void toyprof_push(const char *name) {
    if (table.push) table.push(name);
}

void toyprof_pop(void) {
    if (table.pop) table.pop();
}
