#include "compile/self_test.h"

#include "compile/machine.h"
#include "compile/quantise/sample.h"
#include "emit/c/text.h"
#include "model/predict.h"

#include <stdio.h>

enum { ROWS = 4 };

static slimelm_status answer(const slm_program *p, double *raw, slm_array *in, slm_array *out,
                             slm_ctx *ctx)
{
    SLM_SCOPED(slm_machine, machine, slm_machine_free);
    SLM_TRY(slm_machine_create(p, &machine, ctx));
    for (size_t k = 0; k < in->count && p->precision != SLM_DOUBLE; k++)
        raw[k] = (float)fmin(fmax(raw[k], -3e38), 3e38);
    for (size_t r = 0; r < ROWS; r++) {
        slm_machine_put(&machine, p->in, raw + r * p->in->count);
        slm_machine_run(&machine, p->predict);
        slm_machine_get(&machine, p->in_q ? p->in_q : p->in, in->values + r * p->in->count);
        slm_machine_get(&machine, p->out_q ? p->out_q : p->out, out->values + r * p->outputs);
    }
    return SLIMELM_OK;
}

double slm_tolerated_error(const slimelm_model *model, size_t output, double given, double exact)
{
    double unit =
        model->encoder.task == SLM_TASK_REGRESSION ? model->encoder.targets[output].scale : 1;
    return 1e-4 * fabs(unit) + 1e-6 * fabs(given) + 16 * fabs(given - exact);
}

static slimelm_status add_tolerances(slm_program *p, const double *raw, const double *out,
                                     slm_ctx *ctx)
{
    slm_array *tolerance;
    double *exact;
    SLM_NEW(ctx, &p->memory, exact, ROWS * p->outputs);
    SLM_TRY(slm_constants(p, "test_tolerance", "how far each may be off", p->out->type, p->outputs,
                          &tolerance, ctx));
    SLM_TRY(slm_predict_raw(p->model, raw, ROWS, exact, ctx));
    for (size_t k = 0; k < ROWS * p->outputs; k++) {
        size_t output = k % p->outputs;
        double allowed = slm_tolerated_error(p->model, output, out[k], exact[k]);
        if (!isfinite((float)allowed))
            return slm_fail(ctx, SLIMELM_ELIMIT, "the outputs are too large for --self-test");
        tolerance->values[output] = fmax(tolerance->values[output], (float)allowed);
    }
    return SLIMELM_OK;
}

/* What comes before the column, in an index. MISRA takes a multiplication by 1 for dead code. */
static const char *row_start(size_t columns, char out[static 40])
{
    snprintf(out, 40, columns == 1 ? "row + " : "(row * %zu) + ", columns);
    return out;
}

static void add_code(slm_program *p, const slm_array *in, const slm_array *out)
{
    const char *in_type = slm_c_type_name(p, in->type);
    char start[40];
    slm_text *code = &p->own.definitions;
    slm_text_printf(&p->own.declarations,
                    "/* Predicts a few embedded rows. Returns the number of wrong outputs, which "
                    "should be 0. */\nSLM_LINKAGE int slm_public_self_test(void);\n\n");
    slm_text_printf(code,
                    "SLM_LINKAGE int slm_public_self_test(void)\n{\n    int wrong = 0;\n"
                    "    for (int row = 0; row < %d; row++) {\n"
                    "        %s in[%zu];\n        %s out[%zu];\n"
                    "        for (int i = 0; i < %zu; i++) {\n",
                    ROWS, in_type, p->in->count, slm_c_type_name(p, out->type), p->outputs,
                    p->in->count);
    if (p->predict_q)
        slm_text_printf(code, "            in[i] = SLM_RT_READ(%s, ", in_type);
    else
        slm_text_printf(code, "            in[i] = SLM_RT_READ_REAL(");
    slm_text_printf(code,
                    "slm_rt_data.test_in[%si]);\n        }\n"
                    "        (void)slm_public_predict%s(in, out);\n"
                    "        for (int k = 0; k < %zu; k++) {\n",
                    row_start(p->in->count, start), p->predict_q ? "_q" : "", p->outputs);
    slm_text_printf(
        code,
        p->predict_q
            ? "            int32_t right = SLM_RT_READ(int32_t, slm_rt_data.test_out[%sk]);\n"
              "            wrong += (out[k] == right) ? 0 : 1;\n"
            : "            slm_rt_real error = out[k] - "
              "SLM_RT_READ_REAL(slm_rt_data.test_out[%sk]);\n"
              "            slm_rt_real most = SLM_RT_READ_REAL(slm_rt_data.test_tolerance[k]);\n"
              "            wrong += ((error <= most) && (error >= -most)) ? 0 : 1;\n",
        row_start(p->outputs, start));
    slm_text_printf(code, "        }\n    }\n    return wrong;\n}\n\n");
    p->own.stack += (slm_array_bytes(p, in) + slm_array_bytes(p, out)) / ROWS + 64; /* its frame */
}

slimelm_status slm_lower_self_test(slm_program *p, slm_ctx *ctx)
{
    slm_array *in, *out;
    double *raw;
    SLM_TRY(slm_constants(p, "test_in", "the self-test's rows", (p->in_q ? p->in_q : p->in)->type,
                          ROWS * p->in->count, &in, ctx));
    SLM_TRY(slm_constants(p, "test_out", "their answers", (p->out_q ? p->out_q : p->out)->type,
                          ROWS * p->outputs, &out, ctx));
    SLM_NEW(ctx, &p->memory, raw, in->count);
    if (p->port_count > 0)
        SLM_TRY(slm_sample_rows(p->model, "self-test", ROWS, &p->memory, &raw, ctx));
    SLM_TRY(answer(p, raw, in, out, ctx));
    if (!p->predict_q)
        SLM_TRY(add_tolerances(p, raw, out->values, ctx));
    add_code(p, in, out);
    return SLIMELM_OK;
}
