#include "stage/dynamic/dynamic.h"

enum { ROWS_A_POLL = 4096 };

void slm_dynamic_free(slm_dynamic *dynamic)
{
    slm_arena_free(&dynamic->memory);
    *dynamic = (slm_dynamic){0};
}

int16_t *slm_plan_unit(slm_dynamic *d, int kind, int pace, int shift)
{
    int16_t *unit = d->plan + d->plan_length;
    unit[0] = (int16_t)(kind + 8 * pace + 128 * shift);
    unit[1] = 0;
    d->plan_length += 2;
    d->unit_count++;
    return unit;
}

void slm_plan_term(slm_dynamic *d, int16_t *unit, bool starts, size_t position, int weight)
{
    unit[1] = (int16_t)(unit[1] + (starts ? 256 : 1));
    d->plan[d->plan_length++] = (int16_t)position;
    d->plan[d->plan_length++] = (int16_t)weight;
}

size_t slm_memory_count(const slm_dynamic *d)
{
    size_t count = 1;
    for (const int16_t *plan = d->plan; plan < d->plan + d->plan_length;) {
        slm_planned_unit unit = slm_next_unit(&plan);
        count += unit.kind == SLM_RT_DELAY ? (size_t)unit.terms[1] : unit.kind >= SLM_RT_STATE;
    }
    return count;
}

int slm_unit_kinds(const slm_dynamic *d)
{
    int kinds = 0;
    for (const int16_t *plan = d->plan; plan < d->plan + d->plan_length;)
        kinds |= 1 << slm_next_unit(&plan).kind;
    return kinds;
}

void slm_count_calendar_channels(slm_front *front)
{
    size_t *count = &front->forecast.calendar;
    for (*count = 0; front->forecast.count && *count < front->channel_count &&
                     slm_is_calendar_name(front->channels[front->channel_count - 1 - *count].name);)
        ++*count;
}

void slm_mark_sources(const slm_dynamic *d, bool *needed)
{
    const int16_t *places[SLM_MAX_UNITS], *plan = d->plan;
    for (size_t u = 0; u < d->unit_count; u++) {
        places[u] = plan;
        slm_next_unit(&plan);
    }
    for (bool grew = true; grew;) { /* backwards, so that only feedback takes more than one pass */
        grew = false;
        for (size_t u = d->unit_count; u-- > 0;) {
            plan = places[u];
            slm_planned_unit unit = slm_next_unit(&plan);
            for (const int16_t *term = unit.starts;
                 needed[1 + d->front.channel_count + u] && term < plan; term += 2) {
                grew |= !needed[*term];
                needed[*term] = true;
            }
        }
    }
}

slimelm_status slm_dynamic_with(const slm_dynamic *from, const size_t *features, size_t count,
                                slm_dynamic *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t values = slm_value_count(from), channels = from->front.channel_count, kept = 0, *place;
    bool *needed;
    int *channel_place;
    SLM_NEW(ctx, &scratch, needed, values);
    SLM_NEW(ctx, &scratch, place, values);
    SLM_NEW(ctx, &scratch, channel_place, channels);
    for (size_t f = 0; f < count; f++)
        needed[features[f]] = true;
    slm_mark_sources(from, needed);
    needed[0] = true;
    for (size_t c = 0; c < channels; c++) {
        needed[1 + c] |= from->front.fixed || (c == 0 && from->front.forecast.count);
        kept += needed[1 + c];
    }
    needed[1] |= !kept; /* a front has at least one channel */
    for (size_t c = 0; c < channels; c++)
        channel_place[c] = needed[1 + c];

    *out = (slm_dynamic){
        .feature_count = count, .from_rest = from->from_rest, .settling = from->settling};
    SLM_TRY(slm_front_with(&from->front, channel_place, &out->memory, &out->front, ctx));
    slm_count_calendar_channels(&out->front);
    SLM_NEW(ctx, &out->memory, out->plan, from->plan_length);
    SLM_NEW(ctx, &out->memory, out->features, count);
    kept = 0;
    for (size_t v = 0; v < values; v++)
        if (needed[v])
            place[v] = kept++;
    for (size_t f = 0; f < count; f++)
        out->features[f] = place[features[f]];
    const int16_t *plan = from->plan;
    for (size_t v = 1 + channels; v < values; v++) {
        slm_planned_unit unit = slm_next_unit(&plan);
        int16_t *own = needed[v] ? slm_plan_unit(out, unit.kind, unit.pace, unit.shift) : NULL;
        for (const int16_t *term = unit.starts; own && term < plan; term += 2)
            slm_plan_term(out, own, term < unit.terms, place[term[0]], term[1]);
    }
    return SLIMELM_OK;
}

void slm_dynamic_reset(const slm_dynamic *d, int16_t *stream)
{
    int16_t rest[SLM_MAX_DYNAMIC_CHANNELS];
    for (size_t c = 0; c < d->front.channel_count; c++)
        rest[c] = (int16_t)d->front.channels[c].rest;
    slm_rt_dynamic_reset(stream, rest, (int)d->front.channel_count, (int)d->unit_count,
                         stream + slm_value_count(d), (int)slm_memory_count(d));
}

void slm_dynamic_push(const slm_dynamic *d, int16_t *stream, const int16_t *sample)
{
    slm_rt_dynamic_push(stream, stream + slm_value_count(d), sample, (int)d->front.channel_count,
                        d->plan, (int)d->unit_count, (1 << SLM_UNIT_KINDS) - 1);
}

slimelm_status slm_dynamic_run(const slm_dynamic *d, const slimelm_table *table, slm_rows rows,
                               int16_t *stream, double *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t *channels;
    int16_t sample[SLM_MAX_DYNAMIC_CHANNELS];
    SLM_TRY(slm_front_match(&d->front, table, &scratch, &channels, ctx));
    if (!stream[0])
        slm_dynamic_reset(d, stream);
    for (size_t i = 0; i < rows.count; i++) {
        if (i % ROWS_A_POLL == 0)
            SLM_TRY(slm_poll(ctx));
        slm_front_read(&d->front, slm_table_windows(table), channels, slm_row(rows, i), sample, 1);
        slm_dynamic_push(d, stream, sample);
        for (size_t f = 0; f < d->feature_count; f++)
            *out++ = stream[d->features[f]];
    }
    return SLIMELM_OK;
}
