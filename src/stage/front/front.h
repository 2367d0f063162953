/* What every front has: how recordings are cut into its rows, and how each channel becomes 16-bit
 * samples. A front that answers at every sample has a length and a hop of 1.
 *
 * In the file these are members of the front's object, under their names here. */
#ifndef SLM_STAGE_FRONT_FRONT_H
#define SLM_STAGE_FRONT_FRONT_H

#include "data/recordings/forecast.h"
#include "data/recordings/windows.h"
#include "device/window.h"
#include "stage/encode/encoder.h"

/* Its scale is a power of two. */
typedef slm_input slm_channel;

/* Zero is empty. */
typedef struct {
    size_t length, hop;        /* in samples */
    double rate;               /* samples a second, or 0 if unknown */
    size_t columns;            /* of the training table, */
    size_t offered;            /* and how many were channels */
    slm_trained_columns known; /* which was its clock, and which were none */
    char *recording;           /* the column that named its recordings, or NULL */
    double clock_step;         /* in the clock's units */
    bool finds_clock;          /* a later table may have its times in a column that is not known */
    bool has_one_rate;     /* which is part of its interface; files of format 2 or less have none */
    bool fixed;            /* the channels are an earlier model's, so none is dropped */
    slm_forecast forecast; /* which the front's own stage saves */
    size_t channel_count;
    slm_channel *channels;
} slm_front;

/* Whether single precision is too coarse for the channel's raw values, as its offset is so large.
 */
static inline bool slm_channel_needs_double(const slm_channel *channel)
{
    return fabs(channel->offset * channel->scale) > SLM_RT_WIDE_OFFSET ||
           channel->scale > SLM_RT_WIDE_SCALE || channel->scale < 1 / SLM_RT_WIDE_SCALE;
}

/* As a device scales a raw value that is not missing. */
static inline int16_t slm_channel_sample(const slm_channel *channel, bool wide, double raw)
{
    if (wide)
        return slm_rt_sample_of((float)((raw - channel->offset) * channel->scale), 0, 1);
    return slm_rt_sample_of((float)raw, (float)channel->offset, (float)channel->scale);
}

/* A front with the channels in `columns`, scaled for these rows. */
slimelm_status slm_scale_channels(const slimelm_table *table, slm_rows rows, const size_t *columns,
                                  size_t count, slm_arena *arena, slm_front *out, slm_ctx *ctx);

/* Copies `from` with the channels whose `place` is not 0, and sets that to their new number. */
slimelm_status slm_front_with(const slm_front *from, int *place, slm_arena *arena, slm_front *out,
                              slm_ctx *ctx);

/* For each of the front's channels, the table's. Fails unless the table holds windows that fit. */
slimelm_status slm_front_match(const slm_front *front, const slimelm_table *table, slm_arena *arena,
                               size_t **channels, slm_ctx *ctx);

/* One row's 16-bit samples, with none missing: channels x length, `stride` apart. */
void slm_front_read(const slm_front *front, const slm_windows *windows, const size_t *channels,
                    size_t row, int16_t *out, size_t stride);

/* Notes the channels of new windows that lie far from those of training. `noted` may be NULL, or
 * marks those that have been noted, and are not again. */
slimelm_status slm_note_strange_channels(const slm_front *front, const slimelm_table *table,
                                         bool *noted, slm_ctx *ctx);

/* A front's own `save`, `load` and `describe` start with these. */
json_t *slm_front_save(const slm_front *front);
slimelm_status slm_front_load(const json_t *object, slm_arena *arena, slm_front *out, slm_ctx *ctx);
void slm_front_describe(const slm_front *front, json_t **summary);

#endif
