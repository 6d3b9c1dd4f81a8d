/* Marks ranges in a program. The calls do nothing unless a tool is attached. */
#ifndef TOYPROF_ROCTX_H
#define TOYPROF_ROCTX_H

#ifdef __cplusplus
extern "C" {
#endif

/* Begins a range. `name` must live until the range ends. */
void toyprof_push(const char *name);

/* Ends the range that this thread began last. */
void toyprof_pop(void);

/* The table that is registered as "roctx". */
struct toyprof_roctx_table {
    void (*push)(const char *name);
    void (*pop)(void);
};

#ifdef __cplusplus
}
#endif
#endif
