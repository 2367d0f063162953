/* libsamplerate changes the rate. It takes only even samples, so a cubic first evens out others. */
#include "data/recordings/resample.h"

#include <limits.h>
#include <math.h>
#include <samplerate.h>

enum { FILTER_REACH = 48, PADDINGS_TRIED = 256 }; /* the reach is in samples of the lower rate */

size_t slm_filter_reach(double ratio)
{
    return ratio == 1 ? 3 : (size_t)(FILTER_REACH * fmax(ratio, 1));
}

static double slope_at(const double *x, const double *places, size_t count, size_t i)
{
    size_t a = i - (i > 0), b = i + (i + 1 < count);
    return places[b] > places[a] ? (x[b] - x[a]) / (places[b] - places[a]) : 0;
}

/* Hermite's cubic, which passes through every sample. */
static void interpolate(const double *x, const double *places, size_t count, slm_grid grid,
                        double *out)
{
    for (size_t k = 0, i = 0; k < grid.count; k++) {
        double at = places[0] + grid.first + (double)k / grid.ratio;
        while (i + 1 < count && places[i + 1] <= at)
            i++;
        if (i + 1 == count) {
            out[k] = x[i];
            continue;
        }
        double width = places[i + 1] - places[i], u = (at - places[i]) / width, v = 1 - u;
        double rise = x[i + 1] - x[i];
        /* Across lost samples, slopes would magnify the noise beside them. */
        double reach = fmin(width, 3),
               before = reach * (slope_at(x, places, count, i) - rise / width),
               after = reach * (slope_at(x, places, count, i + 1) - rise / width);
        out[k] = x[i] + u * rise + u * v * (v * before - u * after);
    }
}

/* Beyond its ends the signal goes on as its own image, turned about the last sample. */
static double extended(const double *x, size_t count, ptrdiff_t i)
{
    size_t last = count - 1;
    if (i < 0)
        return 2 * x[0] - x[slm_min((size_t)-i, last)];
    return (size_t)i <= last ? x[i] : 2 * x[last] - x[last - slm_min((size_t)i - last, last)];
}

/* The library's first output lies on its first input, so the padding before the signal is chosen to
 * bring a later output onto the grid. */
static size_t choose_padding(slm_grid grid, size_t least)
{
    size_t best = least;
    double miss = INFINITY;
    for (size_t padding = least; padding < least + PADDINGS_TRIED && miss > 1e-3; padding++) {
        double own = fabs(remainder(((double)padding + grid.first) * grid.ratio, 1));
        best = own < miss ? padding : best;
        miss = fmin(miss, own);
    }
    return best;
}

static slimelm_status change_rate(const double *x, size_t count, slm_grid grid, double *out,
                                  slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t reach = (size_t)(FILTER_REACH / fmin(grid.ratio, 1));
    size_t before = choose_padding(grid, reach), padded = before + count + 2 * reach;
    size_t dropped = (size_t)round(((double)before + grid.first) * grid.ratio);
    if (slm_max(padded, dropped + grid.count) > INT_MAX)
        return slm_fail(ctx, SLIMELM_ELIMIT, "a recording of %zu samples is too long to resample",
                        count);
    double size = 0; /* single precision holds neither a large offset nor every size */
    for (size_t i = 0; i < count; i++)
        size = fmax(size, fabs(x[i] - x[0]));
    float *from, *to;
    SLM_NEW(ctx, &scratch, from, padded);
    SLM_NEW(ctx, &scratch, to, dropped + grid.count);
    for (size_t i = 0; i < padded && size > 0; i++)
        from[i] = (float)((extended(x, count, (ptrdiff_t)i - (ptrdiff_t)before) - x[0]) / size);
    SRC_DATA data = {.data_in = from,
                     .data_out = to,
                     .input_frames = (long)padded,
                     .output_frames = (long)(dropped + grid.count),
                     .src_ratio = grid.ratio};
    if (src_simple(&data, SRC_SINC_MEDIUM_QUALITY, 1) != 0) /* the ratio is within its limits */
        return slm_no_memory(ctx);
    for (size_t k = 0; k < grid.count; k++)
        out[k] = x[0] + size * to[dropped + k];
    return SLIMELM_OK;
}

static void keep_whole(const double *in, size_t count, double *out, size_t made)
{
    double limit = INT16_MAX;
    for (size_t i = 0; i < count; i++) {
        if (in[i] != floor(in[i]))
            return;
        limit = fabs(in[i]) > -(double)INT16_MIN ? INFINITY : limit;
    }
    for (size_t k = 0; k < made; k++)
        out[k] = fmax(fmin(round(out[k]), limit), -limit);
}

slimelm_status slm_resample(const double *in, const double *places, size_t count, slm_grid grid,
                            double *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    if (places && grid.ratio == 1) {
        interpolate(in, places, count, grid, out);
    } else if (places) {
        slm_grid own = {0, 1, (size_t)(places[count - 1] - places[0]) + 1};
        double *even;
        SLM_NEW(ctx, &scratch, even, own.count);
        interpolate(in, places, count, own, even);
        SLM_TRY(change_rate(even, own.count, grid, out, ctx));
    } else {
        SLM_TRY(change_rate(in, count, grid, out, ctx));
    }
    keep_whole(in, count, out, grid.count);
    return slm_poll(ctx);
}
