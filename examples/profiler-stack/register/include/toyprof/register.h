/* Where runtimes and profilers meet, so that neither has to link the other. */
#ifndef TOYPROF_REGISTER_H
#define TOYPROF_REGISTER_H

#ifdef __cplusplus
extern "C" {
#endif

/* Offers a runtime's table of functions to the library that TOYPROF_TOOL names, if any.
 * Returns 0, or -1 if that library cannot be used. */
int toyprof_register_table(const char *runtime, void *table);

/* The file that tools should write to, from TOYPROF_TRACE. */
const char *toyprof_register_trace(void);

/* Defined by a tool, which may replace the entries of the tables that it knows. */
void toyprof_tool_attach(const char *runtime, void *table);

#ifdef __cplusplus
}
#endif
#endif
