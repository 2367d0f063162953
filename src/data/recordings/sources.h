/* Logs in which the rows of several devices take turns. */
#ifndef SLM_DATA_RECORDINGS_SOURCES_H
#define SLM_DATA_RECORDINGS_SOURCES_H

#include "data/recordings/clock.h"
#include "data/recordings/probe.h"

/* The column that says which source each row is from, or SLM_NO_COLUMN. Fails if one seems to, but
 * neither its name nor a clock bears that out. */
slimelm_status slm_find_source_column(const slimelm_table *table, const slm_timing *timing,
                                      size_t *out, slm_ctx *ctx);

/* Fails if the rows that share each of these `times` are plainly from different sources. */
slimelm_status slm_refuse_unnamed_sources(const slm_probe *probe, slm_rows rows,
                                          const double *times, size_t clock, slm_ctx *ctx);

#endif
