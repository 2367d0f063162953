/* The window stage of a model: how recordings are cut, how each channel becomes 16-bit samples,
 * and the features that were kept. Feature i is the encoder's input i. */
#ifndef SLM_STAGE_WINDOW_WINDOW_H
#define SLM_STAGE_WINDOW_WINDOW_H

#include "data/recordings/windows.h"
#include "stage/encode/error_codes.h"
#include "stage/window/feature.h"

#include <math.h>

typedef struct {
    char *name;
    size_t column;        /* its place in the training table, */
    size_t position;      /* and among that table's channels */
    double offset, scale; /* sample = (raw - offset) x scale; the scale is a power of two */
    double min, max;      /* raw, in training */
    slm_unit unit;
    slm_error_codes codes;
    int rest; /* the sample that stands in until a first one has come */
} slm_channel;

/* Zero is empty. */
typedef struct slm_window {
    slm_arena memory;
    size_t length, hop;
    double rate;       /* samples a second, or 0 if unknown */
    size_t columns;    /* of the training table, */
    size_t offered;    /* and how many were channels */
    bool named;        /* it had names of its own */
    char *recording;   /* the column that named its recordings, or NULL */
    char *clock;       /* the column of its times, or NULL */
    double clock_step; /* in that column's units */
    bool fixed;        /* while training: no channel is dropped */
    size_t channel_count, feature_count;
    slm_channel *channels;
    slm_feature *features;
} slm_window;

void slm_window_free(slm_window *window);

/* Copies `from` with other features, and drops the channels that they do not read, but for one. */
slimelm_status slm_window_with(const slm_window *from, const slm_feature *features, size_t count,
                               slm_window *out, slm_ctx *ctx);

/* The code of the features, without their plan, and the instructions that they take. */
slm_cost slm_window_code_cost(const slm_window *window, slm_board board);

/* Whether a feature reads only what the window has, and no sum of it can overflow. */
bool slm_feature_is_sound(const slm_feature *feature, size_t channels, size_t length);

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

/* For each of the window's channels, the table's. Fails unless the table holds windows that fit. */
slimelm_status slm_window_match(const slm_window *window, const slimelm_table *table,
                                slm_arena *arena, size_t **channels, slm_ctx *ctx);

/* One row's 16-bit samples, with none missing: channels x length, `stride` apart. */
void slm_window_read(const slm_window *window, const slm_windows *windows, const size_t *channels,
                     size_t row, int16_t *out, size_t stride);

/* The features of some rows (rows x feature_count, row by row). */
slimelm_status slm_window_inputs(const slm_window *window, const slimelm_table *table,
                                 slm_rows rows, double *out, slm_ctx *ctx);

#endif
