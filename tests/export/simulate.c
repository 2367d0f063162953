/* The library's run of an export, with the protocol of bench/firmware/harness.c:
 *   export_simulate MODEL PRECISION int32|float32 < rows > answers */
#include "export/lower.h"
#include "export/lower/machine.h"
#include "linalg/blas.h"

#include <stdio.h>
#include <string.h>

static slimelm_status answer_rows(const slm_program *p, bool integers, slm_ctx *ctx)
{
    SLM_SCOPED(slm_machine, machine, slm_machine_free);
    SLM_TRY(slm_machine_create(p, &machine, ctx));
    const slm_array *in = integers ? p->in_q : p->in, *out = integers ? p->out_q : p->out;
    while (fread(slm_machine_data(&machine, in), slm_array_bytes(p, in), 1, stdin) == 1) {
        int32_t facts[3] = {slm_machine_run(&machine, integers ? p->predict_q : p->predict)};
        fwrite(facts, sizeof facts, 1, stdout);
        fwrite(slm_machine_data(&machine, out), slm_array_bytes(p, out), 1, stdout);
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
           slm_lower(model, precision, &slm_default_options, &program, ctx) ||
           answer_rows(&program, strcmp(argv[3], "int32") == 0, ctx);
}
