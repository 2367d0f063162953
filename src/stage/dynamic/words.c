/* What a value of a dynamic front is, told from the shape of its unit. */
#include "stage/dynamic/dynamic.h"

enum { MOST_DEPTH = 4 };

/* A unit, and the first two values that it reads besides itself and the constant. */
typedef struct {
    slm_planned_unit unit;
    size_t sources, source[2];
    int leak; /* its weight for itself */
} shape;

static shape shape_of(const slm_dynamic *d, size_t position)
{
    const int16_t *plan = d->plan;
    shape s = {.unit = slm_next_unit(&plan)};
    for (size_t v = 1 + d->front.channel_count; v < position; v++)
        s.unit = slm_next_unit(&plan);
    for (const int16_t *term = s.unit.terms; term < s.unit.end; term += 2) {
        s.leak = (size_t)term[0] == position ? term[1] : s.leak;
        if (term[0] && (size_t)term[0] != position && s.sources++ < SLM_LENGTH(s.source))
            s.source[s.sources - 1] = (size_t)term[0];
    }
    return s;
}

static bool is_average(shape s, size_t position)
{
    return s.unit.kind >= SLM_RT_STATE && s.leak < 0 && s.sources == 1 && s.source[0] < position;
}

size_t slm_departing_channel(const slm_dynamic *d, size_t position)
{
    while (position > d->front.channel_count) {
        shape s = shape_of(d, position);
        if (s.unit.kind == SLM_RT_LINEAR && s.unit.pace > 0 &&
            s.source[0] <= d->front.channel_count)
            return s.source[0];
        position = is_average(s, position) ? s.source[0] : 0;
    }
    return 0;
}

static void add_time(const slm_dynamic *d, double samples, slm_text *out)
{
    if (d->front.rate > 0)
        slm_text_printf(out, "%.4g s", samples / d->front.rate);
    else
        slm_text_printf(out, "%.0f sample%s", samples, round(samples) == 1 ? "" : "s");
}

static void describe(const slm_dynamic *d, size_t position, int depth, slm_text *out)
{
    if (position <= d->front.channel_count) {
        slm_text_printf(out, "%s", position ? d->front.channels[position - 1].name : "a constant");
        return;
    }
    shape s = shape_of(d, position);
    int kind = depth < MOST_DEPTH ? s.unit.kind : -1;
    if (kind >= SLM_RT_STATE && is_average(s, position)) {
        slm_text_printf(out, "the mean over ");
        add_time(d, ldexp(1, s.unit.pace + s.unit.shift - 12 + 15) / -s.leak, out);
        slm_text_printf(out, " of ");
        describe(d, s.source[0], depth + 1, out);
    } else if (kind == SLM_RT_DELAY) {
        describe(d, s.source[0], depth + 1, out);
        slm_text_printf(out, ", ");
        add_time(d, s.unit.terms[1], out);
        slm_text_printf(out, " ago");
    } else if (kind == SLM_RT_PRODUCT) {
        slm_text_printf(out, s.source[0] == s.source[1] ? "the square of " : "the product of ");
        describe(d, s.source[0], depth + 1, out);
        slm_text_printf(out, s.source[0] == s.source[1] ? "" : " and ");
        if (s.source[0] != s.source[1])
            describe(d, s.source[1], depth + 1, out);
    } else if (kind == SLM_RT_WAVE) {
        slm_text_printf(out, "a cycle of ");
        describe(d, s.source[s.sources > 1], depth + 1, out);
    } else if (kind == SLM_RT_LINEAR && s.sources <= 2) {
        slm_text_printf(out, s.unit.pace      ? "the error in predicting "
                             : s.sources == 2 ? "the quick part of "
                                              : "");
        describe(d, s.source[0], depth + 1, out);
    } else if (kind == SLM_RT_CURVE && s.sources == 1) {
        slm_text_printf(out, "a curve of ");
        describe(d, s.source[0], depth + 1, out);
    } else {
        slm_text_printf(out, "%s %zu",
                        s.unit.kind >= SLM_RT_STATE ? "state"
                        : kind == SLM_RT_CURVE      ? "curve"
                                                    : "unit",
                        position - d->front.channel_count);
    }
}

void slm_describe_value(const slm_dynamic *d, size_t position, slm_text *out)
{
    describe(d, position, 0, out);
}
