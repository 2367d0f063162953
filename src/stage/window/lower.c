#include "stage/window/lower.h"

#include "stage/encode/lower_error_codes.h"
#include "stage/window/window.h"

#include <stdio.h>
#include <string.h>

static slimelm_status add_plan(slm_program *p, slm_array **plan, bool *bands, slm_ctx *ctx)
{
    const slm_window *w = p->model->window;
    size_t count = 0;
    for (size_t f = 0; f < w->feature_count; f++)
        count += SLM_RT_HEADING + (size_t)slm_feature_taps(&w->features[f]);
    SLM_TRY(slm_constants(p, "plan", "the window's features", SLM_C_INT16, count, plan, ctx));
    double *next = count ? (*plan)->values : NULL;
    for (const slm_feature *f = w->features; next && f < w->features + w->feature_count; f++) {
        *bands |= f->statistic == SLM_RT_BAND;
        *next++ = f->statistic + 8 * f->size + 128 * f->stride;
        *next++ = f->count;
        *next++ = f->threshold;
        *next++ = f->low;
        *next++ = f->high;
        for (int k = 0; k < slm_feature_taps(f); k++)
            *next++ = f->taps[k].sample * (int)w->channel_count + f->taps[k].channel;
    }
    return SLIMELM_OK;
}

static slimelm_status add_ports(slm_program *p, slm_ctx *ctx)
{
    const slm_window *w = p->model->window;
    slm_input *ports;
    slm_scale *scales;
    slm_array *scaling, *rest;
    SLM_NEW(ctx, &p->memory, ports, w->channel_count);
    SLM_NEW(ctx, &p->memory, scales, w->channel_count);
    SLM_TRY(slm_constants(p, "scaling", "each channel's offset and scale", slm_real_type(p),
                          2 * w->channel_count, &scaling, ctx));
    SLM_TRY(slm_constants(p, "rest", "its sample until a first one comes", SLM_C_INT16,
                          w->channel_count, &rest, ctx));
    for (size_t c = 0; c < w->channel_count; c++) {
        const slm_channel *channel = &w->channels[c];
        ports[c] = (slm_input){.name = channel->name, .min = channel->min, .max = channel->max};
        ports[c].codes = channel->codes;
        scales[c] = (slm_scale){channel->offset, ilogb(channel->scale)};
        scaling->values[2 * c] = channel->offset;
        scaling->values[2 * c + 1] = channel->scale;
        rest->values[c] = channel->rest;
    }
    p->ports = ports;
    p->port_count = w->channel_count;
    p->port_scales = slm_is_integer(p->precision) ? scales : NULL;
    return SLIMELM_OK;
}

static slimelm_status add_conversion(slm_program *p, const slm_array *window, slm_ctx *ctx)
{
    slm_code_table codes;
    SLM_TRY(slm_input_code_table(p, &codes, ctx));
    const slm_window *w = p->model->window;
    p->to_fixed =
        slm_routine_add(p, (slm_routine){.name = "convert", .parameters = {p->in, window}});
    slm_loops(SLM_CALL(p, p->to_fixed, "window_scale", SLM_ALL(p->in),
                       SLM_ALL(slm_array_named(p, "scaling")), SLM_INT(w->channel_count),
                       SLM_INT(w->length), SLM_ALL(window)),
              window->count, 0);
    if (codes.count)
        slm_loops(SLM_CALL(p, p->to_fixed, "blank_samples", SLM_ALL(p->in), SLM_ALL(codes.place),
                           SLM_ALL(codes.bounds), SLM_INT(codes.count), SLM_INT(w->channel_count),
                           SLM_INT(window->count), SLM_ALL(window)),
                  codes.count, codes.count * w->length);
    slm_loops(SLM_CALL(p, p->to_fixed, "window_fill", SLM_ALL(window),
                       SLM_ALL(slm_array_named(p, "rest")), SLM_INT(w->channel_count),
                       SLM_INT(window->count), SLM_ALL(window)),
              window->count, 0);
    return SLIMELM_OK;
}

/* A line of C that marks the error codes among some `values` of `from` as missing in `to`. With
 * integers it copies the others too. It is empty if there are no codes. */
static slimelm_status write_blanking(slm_program *p, const char *from, size_t values,
                                     const char *to, char line[static 256], slm_ctx *ctx)
{
    bool integer = slm_is_integer(p->precision);
    slm_code_table codes;
    SLM_TRY((integer ? slm_fixed_code_table : slm_input_code_table)(p, &codes, ctx));
    *line = '\0';
    if (codes.count)
        snprintf(line, 256,
                 "    slm_rt_blank_samples%s(%s, slm_rt_data.%s, slm_rt_data.%s, %zu, %zu, %zu, "
                 "%s);\n",
                 integer ? "_q" : "", from, codes.place->name, codes.bounds->name, codes.count,
                 p->port_count, values, to);
    return SLIMELM_OK;
}

slimelm_status slm_lower_window(slm_program *p, slm_ctx *ctx)
{
    const slm_window *w = p->model->window;
    size_t values = w->length * w->channel_count;
    bool integer = slm_is_integer(p->precision), bands = false;
    if (values > INT16_MAX)
        return slm_fail(ctx, SLIMELM_ELIMIT,
                        "the window has %zu values, and an export's limit is %d; train with a "
                        "shorter --window, or fewer channels",
                        values, INT16_MAX);
    slm_array *plan;
    SLM_TRY(add_ports(p, ctx));
    SLM_TRY(add_plan(p, &plan, &bands, ctx));
    p->in = slm_buffer(p, "in", slm_real_type(p), values);
    p->inputs = slm_buffer(p, "features", integer ? SLM_C_INT32 : slm_real_type(p),
                           slm_max(w->feature_count, 1));
    if (integer) {
        p->in_q = slm_buffer(p, "window", SLM_C_INT16, values);
        SLM_TRY(add_conversion(p, p->in_q, ctx));
    }
    const slm_array *from = integer ? p->in_q : p->in;
    p->front = slm_routine_add(p, (slm_routine){.name = "front", .parameters = {from, p->inputs}});
    SLM_CALL(p, p->front, slm_twin(p, "window_features"), SLM_ALL(from), SLM_INT(w->channel_count),
             SLM_INT(bands), SLM_ALL(plan), SLM_INT(w->feature_count), SLM_ALL(p->inputs))
        ->cost = slm_window_code_cost(w, p->board);
    slm_text_printf(&p->own.macros,
                    "\n/* `in` holds a window: sample after sample, with a value for each channel. "
                    "*/\n#define SLM_PUBLIC_WINDOW %zu\n#define SLM_PUBLIC_HOP %zu%s\n"
                    "#define SLM_PUBLIC_CHANNELS %zu\n",
                    w->length, w->hop, w->hop > INT16_MAX ? "L" : "", w->channel_count);
    return SLIMELM_OK;
}

static slimelm_status make_private(slm_program *p, slm_routine *r, slm_ctx *ctx)
{
    SLM_TEXT(name);
    slm_text_printf(&name, "%s_whole", r->name);
    r->doc = NULL;
    r->name = name.failed ? NULL : slm_strdup(&p->memory, name.data);
    return r->name ? SLIMELM_OK : slm_no_memory(ctx);
}

/* What a routine's comment says after its first line break that is followed by a capital. */
static const char *result_of(const slm_routine *r)
{
    const char *last = r->doc;
    for (const char *at = r->doc; (at = strstr(at, ".\n   ")); at++)
        last = at + 5;
    return last;
}

static slimelm_status wrap_reals(slm_program *p, slm_routine *r, slm_ctx *ctx)
{
    slm_routine *outer = slm_routine_add(p, (slm_routine){.name = r->name, .doc = r->doc});
    memcpy(outer->parameters, r->parameters, sizeof r->parameters);
    outer->parameters[0] = p->in;
    outer->returns_zero = r->returns_zero;
    outer->returns_nothing = r->returns_nothing;
    SLM_TRY(make_private(p, r, ctx));
    slm_call_routine(p, outer, p->to_fixed);
    slm_call_routine(p, outer, r);
    p->predict = p->predict == r ? outer : p->predict;
    return SLIMELM_OK;
}

/* Only a window with a missing sample, or with error codes to look for, pays for a copy, in a frame
 * of its own. */
static slimelm_status wrap_integers(slm_program *p, slm_routine *r, slm_ctx *ctx)
{
    SLM_TEXT(parameters);
    SLM_TEXT(others);
    slm_text_printf(&parameters, "const int16_t in[]");
    slm_text_append(&others, "", 0);
    for (size_t k = 1; k < SLM_MAX_PARAMETERS && r->parameters[k]; k++) {
        slm_text_printf(&parameters, ", int32_t %s[]", r->parameters[k]->name);
        slm_text_printf(&others, ", %s", r->parameters[k]->name);
    }
    if (parameters.failed || others.failed)
        return slm_no_memory(ctx);
    const char *type = slm_routine_returns(r) ? "int" : "void";
    const char *set = slm_routine_returns(r) ? "result = " : "";
    const char *start = slm_routine_returns(r) ? "    int result;\n" : "";
    const char *end = slm_routine_returns(r) ? "    return result;\n" : "";
    slm_text_printf(
        &p->own.declarations, "/* %s%s */\nSLM_LINKAGE %s slm_public_%s(%s);\n\n",
        r == p->predict_q
            ? "With no floating point. A sample is (raw - OFFSET) * SCALE, rounded and "
              "held within\n   -32767 and 32767, or else SLM_PUBLIC_MISSING_SAMPLE.\n   "
            : "",
        result_of(r), type, r->name, parameters.data);
    char blank[256];
    SLM_TRY(write_blanking(p, "in", p->in->count, "window", blank, ctx));
    slm_text_printf(&p->own.definitions,
                    "SLM_RT_APART %s slm_public_%s_filled_(%s)\n{\n%s    int16_t window[%zu];\n"
                    "%s    slm_rt_window_fill(%s, slm_rt_data.rest, %zu, %zu, window);\n"
                    "    %sslm_rt_%s_whole(window%s);\n%s}\n\n",
                    type, r->name, parameters.data, start, p->in->count, blank,
                    *blank ? "window" : "in", p->port_count, p->in->count, set, r->name,
                    others.data, end);
    if (*blank) {
        slm_text_printf(&p->own.definitions,
                        "SLM_LINKAGE %s slm_public_%s(%s)\n{\n%s"
                        "    %sslm_public_%s_filled_(in%s);\n%s}\n\n",
                        type, r->name, parameters.data, start, set, r->name, others.data, end);
        return make_private(p, r, ctx);
    }
    slm_text_printf(&p->own.definitions,
                    "SLM_LINKAGE %s slm_public_%s(%s)\n{\n%s"
                    "    if (slm_rt_window_is_whole(in, %zu) != 0) {\n"
                    "        %sslm_rt_%s_whole(in%s);\n    } else {\n"
                    "        %sslm_public_%s_filled_(in%s);\n    }\n%s}\n\n",
                    type, r->name, parameters.data, start, p->in->count, set, r->name, others.data,
                    set, r->name, others.data, end);
    return make_private(p, r, ctx);
}

/* Makes the routines read `window` where they read `in`. */
static void retarget(slm_program *p, const slm_array *window)
{
    for (slm_routine *r = p->routines; r < p->routines + p->routine_count; r++) {
        r->parameters[0] = r->parameters[0] == p->in ? window : r->parameters[0];
        for (slm_step *step = r->steps; step < r->steps + r->step_count; step++)
            for (slm_argument *a = step->arguments; a < step->arguments + SLM_RT_MAX_ARGUMENTS; a++)
                a->array = a->array == p->in ? window : a->array;
    }
}

static slimelm_status add_stream(slm_program *p, slm_ctx *ctx)
{
    char blank[256];
    SLM_TRY(write_blanking(p, "sample", p->port_count, "scaled", blank, ctx));
    const slm_window *w = p->model->window;
    bool integer = slm_is_integer(p->precision);
    const char *real = p->precision == SLM_DOUBLE ? "double" : "float";
    const char *in = integer ? "int16_t" : real, *out = integer ? "int32_t" : real;
    slm_text *header = &p->own.declarations, *code = &p->own.definitions;
    if (integer)
        slm_text_printf(header, "#define SLM_PUBLIC_MISSING_SAMPLE (-32767 - 1)\n");
    if (w->rate > 0)
        slm_text_printf(header, "#define SLM_PUBLIC_RATE %#.7gf /* samples a second */\n", w->rate);
    slm_text_printf(
        header,
        "#define SLM_PUBLIC_WAITING (-1)\n\n"
        "/* The latest samples. It holds no pointer. */\n"
        "typedef struct {\n    int32_t filled;\n    int16_t window[%zu];\n} slm_public_stream;\n\n"
        "/* Call this first, and again after any gap in the samples. */\n"
        "SLM_LINKAGE void slm_public_reset(slm_public_stream *stream);\n\n"
        "/* Adds a sample; a missing value repeats the one before. When that completes a window, "
        "it "
        "does\n   as slm_public_predict%s does. Otherwise it returns SLM_PUBLIC_WAITING, and "
        "leaves "
        "`out` alone. */\n"
        "SLM_LINKAGE int slm_public_push(slm_public_stream *stream, const %s sample[%zu], %s "
        "out[]);\n\n",
        p->in->count, integer ? "_q" : "", in, w->channel_count, out);
    slm_text_printf(
        code,
        "SLM_LINKAGE void slm_public_reset(slm_public_stream *stream)\n{\n"
        "    slm_rt_window_reset(stream->window, &stream->filled, slm_rt_data.rest, %zu, "
        "%zu);\n}\n\n"
        "SLM_LINKAGE int slm_public_push(slm_public_stream *stream, const %s "
        "sample[%zu], %s out[])\n{\n    int result = SLM_PUBLIC_WAITING;\n",
        w->channel_count, w->length, in, w->channel_count, out);
    if (!integer)
        slm_text_printf(code,
                        "    int16_t scaled[%zu];\n"
                        "    slm_rt_window_scale(sample, slm_rt_data.scaling, %zu, 1, scaled);\n",
                        w->channel_count, w->channel_count);
    else if (*blank)
        slm_text_printf(code, "    int16_t scaled[%zu];\n", w->channel_count);
    slm_text_printf(code, "%s", blank);
    slm_text_printf(code,
                    "    if (slm_rt_window_push(stream->window, &stream->filled, %s, %zu, %zu, "
                    "SLM_PUBLIC_HOP) != 0) {\n"
                    "        result = slm_rt_predict%s_whole(stream->window, out);\n    }\n"
                    "    return result;\n}\n\n",
                    integer && !*blank ? "sample" : "scaled", w->channel_count, w->length,
                    integer ? "_q" : "");
    p->own.state += sizeof(int32_t) + (p->in->count + 1) / 2 * sizeof(int32_t);
    slm_cost cost = slm_stream_cost(p->board, w->length, w->hop, w->channel_count);
    p->own.cost.flash += cost.flash;
    p->own.cost.instructions += cost.instructions;
    return SLIMELM_OK;
}

slimelm_status slm_lower_stream(slm_program *p, slm_ctx *ctx)
{
    const slm_array *window = p->in_q;
    if (!window) {
        window = slm_buffer(p, "window", SLM_C_INT16, p->in->count);
        retarget(p, window);
        SLM_TRY(add_conversion(p, window, ctx));
    }
    for (slm_routine *r = p->routines, *end = r + p->routine_count; r < end; r++)
        if (r->doc && r->parameters[0] == window)
            SLM_TRY((p->in_q ? wrap_integers : wrap_reals)(p, r, ctx));
    return add_stream(p, ctx);
}
