/* From a table of samples to a table of windows, and the roles of its columns. */
#ifndef SLM_FIT_WINDOW_ROLES_H
#define SLM_FIT_WINDOW_ROLES_H

#include "data/recordings/cut.h"
#include "stage/encode/data.h"

static inline bool slm_has_windows(const slimelm_table *table, const slimelm_options *options)
{
    return slm_table_windows(table) || options->window || options->hop || options->recording ||
           SLM_GIVEN(options, rate) || SLM_GIVEN(options, front);
}

/* slm_assign_roles for a signal. If *table holds samples, it is pointed at their windows, which the
 * roles own. The inputs are the channels. */
slimelm_status slm_assign_window_roles(const slimelm_table **table, const slimelm_options *options,
                                       slm_roles *out, slm_ctx *ctx);

/* The steps of that, for any front. The first starts the cut, and gives its table's columns their
 * roles. The second narrows the inputs to the channels. Once roles->windows has been cut, the third
 * makes the roles' rows its windows: those that have their target. */
slimelm_status slm_open_recordings(const slimelm_table *table, const slimelm_options *options,
                                   slm_roles *roles, slm_cut *cut, slm_ctx *ctx);
slimelm_status slm_choose_channels(slm_roles *roles, const slimelm_options *options, slm_cut *cut,
                                   slm_ctx *ctx);
slimelm_status slm_choose_windows(const slm_cut *cut, const slm_windows *windows, bool time_order,
                                  slm_roles *roles, slm_ctx *ctx);

/* Reads --window or --hop as a number of samples. `rate` may be 0. */
slimelm_status slm_read_samples(const char *option, const char *text, double rate, size_t least,
                                size_t most, size_t *out, slm_ctx *ctx);

/* Whether windows of this table are for the spectrum front, and not for kernels. */
bool slm_wants_spectrum(const slimelm_table *table, const slimelm_options *options);

#endif
