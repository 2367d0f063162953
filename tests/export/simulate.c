/* The library's simulation of an export, with the protocol of bench/firmware/harness.c:
 *   export_simulate MODEL PRECISION int32|float32 < rows > answers */
#include "export/fixed.h"
#include "linalg/blas.h"
#include "model/predict.h"

#include <stdio.h>
#include <string.h>

static slimelm_status answer_rows(const slm_program *p, bool integers, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    size_t inputs = slm_max(p->model->encoder.input_count, 1);
    int32_t *in, *out, *work, facts[3] = {0};
    double *raw, *answers;
    SLM_NEW(ctx, &arena, in, inputs);
    SLM_NEW(ctx, &arena, raw, inputs);
    SLM_NEW(ctx, &arena, out, p->outputs);
    SLM_NEW(ctx, &arena, answers, p->outputs);
    SLM_NEW(ctx, &arena, work, slm_fixed_work(p));
    while (fread(in, sizeof *in, inputs, stdin) == inputs) {
        float value;
        if (integers) {
            slm_fixed_predict(p, in, work, out);
        } else {
            for (size_t i = 0; i < inputs; i++)
                raw[i] = *(float *)memcpy(&value, &in[i], sizeof value);
            SLM_TRY(slm_program_run(p, raw, 1, answers, ctx));
        }
        for (size_t k = 0; k < p->outputs; k++) {
            value = (float)answers[k];
            if (integers)
                answers[k] = out[k];
            else
                memcpy(&out[k], &value, sizeof value);
        }
        if (p->head.kind != SLM_HEAD_LINEAR)
            facts[0] = (int32_t)slm_best_class(answers, p->outputs);
        fwrite(facts, sizeof facts, 1, stdout);
        fwrite(out, sizeof *out, p->outputs, stdout);
    }
    return SLIMELM_OK;
}

int main(int argc, char **argv)
{
    SLM_ENTER(ctx, NULL, NULL);
    SLM_HOLD_BLAS();
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_SCOPED(slm_program, program, slm_program_free);
    int precision = SLM_DOUBLE;
    while (argc == 4 && precision < SLM_INT8 &&
           strcmp(argv[2], slm_precision_names[precision]) != 0)
        precision++;
    return argc != 4 || slimelm_model_load(argv[1], &model, NULL) ||
           slm_program_create(model, precision, &program, ctx) ||
           answer_rows(&program, strcmp(argv[3], "int32") == 0, ctx);
}
