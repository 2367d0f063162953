/* The parsimonious ELMs (Wang, Er and Han 2014) and RELMs (Zhao, Wang and Li 2015). Each selects
 * columns of a system min |A w - B|, constructively (CP) or destructively (DP):
 *
 *   ELM       A = H, without dependent columns    B = T
 *   RELM-I    A = H'H + lambda I                  B = H'T
 *   RELM-II   A = H stacked on sqrt(lambda) I     B = T stacked on 0
 *
 * Scheme II, and which scheme has which number, are reconstructed: see docs/methods.md. */
#include "base/linalg/blas.h"
#include "fit/methods/least_squares/least_squares.h"

static slimelm_status create_equations(const slm_system *system, slm_arena *arena,
                                       slm_equations *out, slm_ctx *ctx)
{
    size_t n = system->nodes;
    *out = (slm_equations){.rows = n, .columns = n, .outputs = system->outputs};
    SLM_COPY(ctx, arena, out->a, system->a, n * (n + system->outputs));
    SLM_NEW(ctx, arena, out->node, n);
    for (size_t j = 0; j < n; j++)
        out->node[j] = j;
    return SLIMELM_OK;
}

/* Reduces the equations to a triangle, without the columns that pivoted QR finds to depend on
 * others to within `tolerance` of their `size`. */
static slimelm_status reduce(slm_equations *e, const double *size, double tolerance, slm_ctx *ctx)
{
    size_t n = e->columns, *order, rank = 0;
    SLM_ARENA(scratch);
    double *a;
    bool *independent;
    SLM_NEW(ctx, &scratch, a, n * n);
    SLM_NEW(ctx, &scratch, order, n);
    SLM_NEW(ctx, &scratch, independent, n);
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; size[j] > 0 && i < n; i++)
            a[i + j * n] = e->a[i + j * n] / size[j];
    SLM_TRY(slm_qr_pivoted(n, n, a, n, order, ctx));
    for (; rank < n && fabs(a[rank * (n + 1)]) > tolerance; rank++)
        independent[order[rank]] = true;

    for (size_t j = 0, kept = 0; j < n; j++)
        if (independent[j])
            e->node[kept++] = j;
    SLM_TRY(slm_factor_columns(e, e->node, rank, e->a, e->a + rank * rank, ctx));
    e->rows = e->columns = rank;
    return SLIMELM_OK;
}

static slimelm_status elm_equations(const slm_system *system, slm_arena *arena, slm_equations *out,
                                    slm_ctx *ctx)
{
    SLM_TRY(create_equations(system, arena, out, ctx));
    return reduce(out, system->size, 1e-10, ctx);
}

static slimelm_status scheme_1_equations(const slm_system *system, slm_arena *arena,
                                         slm_equations *out, slm_ctx *ctx)
{
    size_t n = system->nodes;
    double *size, largest = 0;
    SLM_TRY(create_equations(system, arena, out, ctx));
    SLM_NEW(ctx, arena, size, n);
    for (size_t j = 0; j < n; j++)
        largest = fmax(largest, system->size[j]);
    for (size_t j = 0; j < n; j++) {
        out->a[j * (n + 1)] += system->lambda;
        size[j] = system->size[j] * largest + system->lambda;
    }
    return reduce(out, size, 1e-14, ctx);
}

static slimelm_status scheme_2_equations(const slm_system *system, slm_arena *arena,
                                         slm_equations *out, slm_ctx *ctx)
{
    SLM_TRY(create_equations(system, arena, out, ctx));
    return slm_ridge_factor(system, out->a, out->a + system->nodes * system->nodes, ctx);
}

/* Defines a method's `solve`. */
#define SOLVER(name, build, select)                                                                \
    static slimelm_status name(const slm_system *system, size_t most, slm_path *out, slm_ctx *ctx) \
    {                                                                                              \
        SLM_ARENA(scratch);                                                                        \
        slm_equations equations;                                                                   \
        SLM_TRY(build(system, &scratch, &equations, ctx));                                         \
        return select(&equations, most, out, ctx);                                                 \
    }

SOLVER(cp_elm, elm_equations, slm_select_forward)
SOLVER(dp_elm, elm_equations, slm_select_backward)
SOLVER(cp_relm_1, scheme_1_equations, slm_select_forward)
SOLVER(dp_relm_1, scheme_1_equations, slm_select_backward)
SOLVER(dp_relm_2, scheme_2_equations, slm_select_backward)

#define PARSIMONIOUS(id, method_name, has_ridge, solver, text)                                     \
    const slm_method slm_method_##id = {                                                           \
        .name = (method_name),                                                                     \
        .family = "parsimonious",                                                                  \
        .summary = (text),                                                                         \
        .tasks = SLM_CLASSIFIES | SLM_REGRESSES,                                                   \
        .options = {SLM_LEAST_SQUARES_OPTIONS, SLM_OPT(keep), [SLM_OPTION_lambda] = (has_ridge)},  \
        .selects = true,                                                                           \
        .defaults.pool = {SLM_LARGE_POOL},                                                         \
        .needs = SLM_NEEDS_SUMS,                                                                   \
        .fit = slm_fit_least_squares,                                                              \
        .least_squares = &(const slm_least_squares){                                               \
            .ridge = (has_ridge), .triangular = !(has_ridge), .solve = (solver)}}

PARSIMONIOUS(cp_elm, "cp-elm", false, cp_elm, "Adds the node that lowers the error most");
PARSIMONIOUS(dp_elm, "dp-elm", false, dp_elm, "Deletes the node that raises the error least");
PARSIMONIOUS(cp_relm_1, "cp-relm-1", true, cp_relm_1,
             "Adds nodes, on the ridge fit's normal equations");
PARSIMONIOUS(dp_relm_1, "dp-relm-1", true, dp_relm_1,
             "Deletes nodes, on the ridge fit's normal equations");
PARSIMONIOUS(cp_relm_2, "cp-relm-2", true, slm_select_forward_ridge,
             "Adds nodes, on the ridge objective itself");
PARSIMONIOUS(dp_relm_2, "dp-relm-2", true, dp_relm_2,
             "Deletes nodes, on the ridge objective itself");
