/* The library's run of an export, with the protocol of bench/firmware/harness.c:
 *   export_simulate MODEL PRECISION int32|float32 < rows > answers
 * or the work of each of its functions, for tests/cost/fit_prices.py:
 *   export_simulate MODEL work [OPTION VALUE]... */
#include "base/linalg/blas.h"
#include "compile/estimate.h"
#include "compile/machine.h"
#include "compile/program.h"

#include <slimelm/options.h>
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

static slimelm_status print_work(const slm_program *p)
{
    for (const slm_routine *r = p->routines; r < p->routines + p->routine_count; r++) {
        if (!r->doc)
            continue;
        slm_workload load = {0};
        printf("%s,constants,%zu,0,0,0\n", r->name, slm_routine_workload(p, r, &load));
        for (const slm_work *w = load.work; w < load.work + load.count; w++)
            printf("%s,%s,%g,%g,%g,%g\n", r->name, w->name, w->written, w->calls, w->items,
                   w->terms);
    }
    return SLIMELM_OK;
}

int main(int argc, char **argv)
{
    SLM_ENTER(ctx, NULL, NULL);
    SLM_HOLD_BLAS();
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_SCOPED(slm_program, program, slm_program_free);
    if (argc < 4)
        return 1;
    slimelm_options options = slm_default_options;
    bool work = strcmp(argv[2], "work") == 0;
    for (int k = 3; work && k + 1 < argc; k += 2)
        if (slimelm_options_set(&options, argv[k], argv[k + 1], NULL))
            return 1;
    return (!work && (slimelm_options_set(&options, "precision", argv[2], NULL) ||
                      slimelm_options_set(&options, "optimise", "size", NULL))) ||
           slimelm_model_load(argv[1], &model, NULL) ||
           slm_lower(model, options.precision, &options, &program, ctx) ||
           (work ? print_work(&program)
                 : answer_rows(&program, strcmp(argv[3], "int32") == 0, ctx));
}
