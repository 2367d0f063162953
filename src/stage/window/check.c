#include "stage/window/check.h"

#include "compile/machine.h"
#include "compile/self_test.h"
#include "model/predict.h"
#include "stage/window/lower.h"
#include "stage/window/window.h"

enum { TEST_WINDOWS = 4 };

slimelm_status slm_program_features(const slm_program *p, const slimelm_table *table,
                                    double *features, slm_ctx *ctx)
{
    SLM_SCOPED(slm_machine, machine, slm_machine_free);
    const slm_window *w = p->model->window;
    size_t *channels;
    double *raw;
    SLM_TRY(slm_machine_create(p, &machine, ctx));
    SLM_TRY(slm_window_match(w, table, &machine.memory, &channels, ctx));
    SLM_NEW(ctx, &machine.memory, raw, p->in->count);
    for (size_t i = 0; i < slimelm_table_rows(table) && w->feature_count; i++) {
        SLM_TRY(slm_poll(ctx));
        for (size_t c = 0; c < w->channel_count; c++)
            for (size_t t = 0; t < w->length; t++)
                raw[t * w->channel_count + c] =
                    slm_window_samples(slm_table_windows(table), i, channels[c])[t];
        slm_machine_put(&machine, p->in, raw);
        slm_machine_run(&machine, p->to_fixed);
        slm_machine_run(&machine, p->front);
        slm_machine_get(&machine, p->inputs, features + i * w->feature_count);
    }
    return SLIMELM_OK;
}

/* The test's window number `row`, in raw units. Floats hold them exactly, or else round them as the
 * device's will. */
static void make_window(const slm_program *p, const slm_array *reach, int row, double *raw)
{
    const slm_window *w = p->model->window;
    uint32_t state = (uint32_t)row;
    for (size_t k = 0; k < p->in->count; k++) {
        const slm_channel *c = &w->channels[k % w->channel_count];
        int16_t sample = slm_rt_test_sample(&state, (int)(k / w->channel_count), row, c->rest,
                                            (int)reach->values[k % w->channel_count]);
        raw[k] = sample / c->scale + c->offset;
    }
}

/* An answer may hide a wrong feature, so the features' sum is held too. */
static slimelm_status answer(slm_program *p, const slm_array *reach, slm_array *sums,
                             slm_array *out, slm_array *tolerance, slm_ctx *ctx)
{
    SLM_SCOPED(slm_machine, machine, slm_machine_free);
    const slm_window *w = p->model->window;
    double *raw, *features, *exact;
    SLM_TRY(slm_machine_create(p, &machine, ctx));
    SLM_NEW(ctx, &machine.memory, raw, p->in->count);
    SLM_NEW(ctx, &machine.memory, features, p->inputs->count);
    SLM_NEW(ctx, &machine.memory, exact, p->outputs);
    for (int row = 0; row < TEST_WINDOWS; row++) {
        double *given = out->values + (size_t)row * p->outputs;
        make_window(p, reach, row, raw);
        for (size_t k = 0; p->predict_q && k < p->in->count; k++)
            raw[k] = round((raw[k] - w->channels[k % w->channel_count].offset) *
                           w->channels[k % w->channel_count].scale);
        slm_machine_put(&machine, p->predict_q ? p->in_q : p->in, raw);
        slm_machine_run(&machine, p->predict_q ? p->predict_q : p->predict);
        slm_machine_run(&machine, p->front);
        slm_machine_get(&machine, p->predict_q ? p->out_q : p->out, given);
        slm_machine_get(&machine, p->inputs, features);
        for (size_t f = 0; f < w->feature_count; f++)
            sums->values[row] += features[f];
        SLM_TRY(slm_predict_raw(p->model, features, 1, exact, ctx));
        for (size_t k = 0; tolerance && k < p->outputs; k++)
            tolerance->values[k] =
                fmax(tolerance->values[k], slm_tolerated_error(p->model, k, given[k], exact[k]));
    }
    return SLIMELM_OK;
}

static void add_code(slm_program *p)
{
    const slm_window *w = p->model->window;
    bool integer = p->predict_q != NULL;
    const char *number = integer ? "int32_t" : "slm_rt_real";
    slm_text *code = &p->own.definitions;
    slm_text_printf(
        &p->own.declarations,
        "/* Pushes a made-up signal through a stream on its stack. Returns the number of "
        "wrong results,\n   which should be 0. */\n"
        "SLM_LINKAGE int slm_public_self_test(void);\n\n");
    slm_text_printf(
        code,
        "SLM_LINKAGE int slm_public_self_test(void)\n{\n    int wrong = 0;\n"
        "    for (int row = 0; row < %d; row++) {\n"
        "        slm_public_stream stream;\n        %s sample[%zu];\n"
        "        %s features[%zu];\n        %s out[%zu] = {0};\n"
        "        uint32_t state = (uint32_t)row;\n        int32_t sum = 0;\n"
        "        slm_public_reset(&stream);\n        for (int t = 0; t < %zu; t++) {\n"
        "            for (int c = 0; c < %zu; c++) {\n"
        "                int16_t value = slm_rt_test_sample(&state, t, row, SLM_RT_READ(int16_t, "
        "slm_rt_data.rest[c]),\n"
        "                    SLM_RT_READ(int16_t, slm_rt_data.test_reach[c]));\n"
        "                sample[c] = %s;\n            }\n"
        "            int waits = (slm_public_push(&stream, sample, out) == SLM_PUBLIC_WAITING) ? 1 "
        ": 0;\n",
        TEST_WINDOWS, integer ? "int16_t" : number, w->channel_count, number, p->inputs->count,
        number, p->outputs, w->length, w->channel_count,
        integer ? "value"
                : "((slm_rt_real)value / SLM_RT_READ_REAL(slm_rt_data.scaling[(2 * c) + 1])) +\n"
                  "                    SLM_RT_READ_REAL(slm_rt_data.scaling[2 * c])");
    slm_text_printf(
        code,
        "            wrong += (waits == ((t < %zu) ? 1 : 0)) ? 0 : 1;\n        }\n"
        "        slm_rt_front(stream.window, features);\n"
        "        for (int f = 0; f < %zu; f++) {\n"
        "            sum += (int32_t)features[f];\n        }\n"
        "        wrong += (sum == SLM_RT_READ(int32_t, slm_rt_data.test_sum[row])) ? 0 : "
        "1;\n        for (int k = 0; k < %zu; k++) {\n",
        w->length - 1, w->feature_count, p->outputs);
    slm_text_printf(code,
                    integer
                        ? "            int32_t right = SLM_RT_READ(int32_t, "
                          "slm_rt_data.test_out[(row * %zu) + k]);\n"
                          "            wrong += (out[k] == right) ? 0 : 1;\n"
                        : "            slm_rt_real error = out[k] - "
                          "SLM_RT_READ_REAL(slm_rt_data.test_out[(row * %zu) + k]);\n"
                          "            slm_rt_real most = "
                          "SLM_RT_READ_REAL(slm_rt_data.test_tolerance[k]);\n"
                          "            wrong += ((error <= most) && (error >= -most)) ? 0 : 1;\n",
                    p->outputs);
    slm_text_printf(code, "        }\n    }\n    return wrong;\n}\n\n");
    /* Its stream takes the place of the window that slm_public_predict holds. */
    p->own.stack += slm_array_bytes(p, p->inputs) + 8 * (p->outputs + w->channel_count) + 64;
}

slimelm_status slm_lower_stream_test(slm_program *p, slm_ctx *ctx)
{
    const slm_window *w = p->model->window;
    slm_array *reach, *sums, *out, *tolerance;
    SLM_TRY(slm_constants(p, "test_reach", "how far the self-test's signal goes", SLM_C_INT16,
                          w->channel_count, &reach, ctx));
    SLM_TRY(slm_constants(p, "test_sum", "the sum of its features", SLM_C_INT32, TEST_WINDOWS,
                          &sums, ctx));
    SLM_TRY(slm_constants(p, "test_out", "its answers", (p->out_q ? p->out_q : p->out)->type,
                          TEST_WINDOWS * p->outputs, &out, ctx));
    SLM_TRY(slm_constants(p, "test_tolerance", "how far each may be off", p->out->type,
                          p->out_q ? 0 : p->outputs, &tolerance, ctx));
    for (size_t c = 0; c < w->channel_count; c++) {
        const slm_channel *channel = &w->channels[c];
        reach->values[c] =
            fmin(ceil((channel->max / 2 - channel->min / 2) * channel->scale), 32767);
    }
    SLM_TRY(answer(p, reach, sums, out, tolerance, ctx));
    add_code(p);
    return SLIMELM_OK;
}
