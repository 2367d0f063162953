/* What a forecast adds to a table that has a row for each sample: the target at each horizon, and
 * the time of day and week. The first channel is the target's own past. */
#ifndef SLM_DATA_RECORDINGS_FORECAST_H
#define SLM_DATA_RECORDINGS_FORECAST_H

#include "data/table/table.h"

struct slm_cut;

enum { SLM_MAX_HORIZONS = 8, SLM_MAX_HORIZON = 100000, SLM_HORIZON_NAME_BYTES = 24 };

/* The hour from 0 to under 24, with its fraction; and the day, from 0 for Monday. */
enum { SLM_HOUR, SLM_WEEKDAY, SLM_CALENDAR_CHANNELS };
extern const char *const slm_calendar_names[SLM_CALENDAR_CHANNELS];

/* Zero is no forecast. */
typedef struct {
    size_t count;
    size_t ahead[SLM_MAX_HORIZONS];                       /* in samples */
    char names[SLM_MAX_HORIZONS][SLM_HORIZON_NAME_BYTES]; /* as they were typed */
    size_t calendar; /* how many channels come from the clock; they are the last */
} slm_forecast;

bool slm_is_calendar_name(const char *name);

/* Adds a column TARGET+NAME for each horizon to the table that `cut` has made, in order. If
 * `calendar` is not 0 it then adds both such channels, for which the clock must give dates. */
slimelm_status slm_add_forecast(const struct slm_cut *cut, const slm_forecast *forecast,
                                slimelm_table *table, slm_ctx *ctx);

#endif
