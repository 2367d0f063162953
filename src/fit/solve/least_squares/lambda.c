/* The ridge term by generalised cross-validation (Golub, Heath and Wahba 1979):
 *
 *   GCV = |e|^2 / (N - 1 - 1.4 df)^2,   df = L - lambda tr (H'H + lambda I)^-1
 *
 * The 1.4 guards against GCV's habit of sometimes choosing far too little. One reduction of H'H to
 * tridiagonal form makes each lambda cost O(L). */
#include "base/linalg/blas.h"
#include "fit/solve/least_squares/system.h"

typedef struct {
    double *diagonal, *beside, *b; /* of Q'H'HQ, and Q'H'T */
    double *pivot, *u;             /* scratch */
} reduced;

static double gcv(const slm_system *system, const reduced *t, double lambda)
{
    size_t n = system->nodes;
    for (size_t i = 0; i < n; i++) {
        double lost = i ? t->beside[i - 1] * t->beside[i - 1] / t->pivot[i - 1] : 0;
        t->pivot[i] = t->diagonal[i] + lambda - lost;
        if (!(t->pivot[i] > 0))
            return INFINITY;
    }
    /* The inverse's diagonal follows from the pivots, working upwards. */
    double trace = 0, inverse = 0, error = system->total;
    for (size_t i = n; i-- > 0;) {
        double l = i + 1 < n ? t->beside[i] / t->pivot[i] : 0;
        trace += inverse = 1 / t->pivot[i] + l * l * inverse;
    }
    for (const double *b = t->b; b < t->b + n * system->outputs; b += n) {
        for (size_t i = 0; i < n; i++)
            t->u[i] = b[i] - (i ? t->beside[i - 1] / t->pivot[i - 1] * t->u[i - 1] : 0);
        for (size_t i = n; i-- > 0;) {
            t->u[i] = (t->u[i] - (i + 1 < n ? t->beside[i] * t->u[i + 1] : 0)) / t->pivot[i];
            error -= t->u[i] * (b[i] + lambda * t->u[i]);
        }
    }
    double spare = system->rows - 1 - 1.4 * ((double)n - lambda * trace);
    return spare > 0 ? fmax(error, 1e-12 * system->total) / (spare * spare) : INFINITY;
}

slimelm_status slm_choose_lambda(slm_system *system, slm_ctx *ctx)
{
    size_t n = system->nodes;
    double trace = 0, uncentred = 0, *a;
    for (size_t j = 0; j < n; j++) {
        trace += system->a[j * (n + 1)];
        uncentred += system->size[j] * system->size[j];
    }
    system->lambda = 1;
    if (!(trace > 1e-13 * uncentred))
        return SLIMELM_OK;

    SLM_ARENA(scratch);
    reduced t;
    SLM_COPY(ctx, &scratch, a, system->a, n * n);
    SLM_COPY(ctx, &scratch, t.b, system->b, n * system->outputs);
    SLM_NEW(ctx, &scratch, t.diagonal, 4 * n);
    t.beside = t.diagonal + n;
    t.pivot = t.beside + n;
    t.u = t.pivot + n;
    SLM_TRY(slm_tridiagonalise(n, a, n, t.diagonal, t.beside, system->outputs, t.b, n, ctx));

    /* Going lower than the trace over 2^30 gives weights that cancel beyond what a float holds. A
     * smaller lambda must gain 0.1% to be preferred, for the same reason. */
    int top = ilogb(trace * 1.001) + 4;
    double best = INFINITY;
    system->lambda = ldexp(1, top - 8); /* for too few rows to judge by */
    for (int power = top; power >= top - 34; power--) {
        double score = gcv(system, &t, ldexp(1, power));
        if (score < 0.999 * best) {
            best = score;
            system->lambda = ldexp(1, power);
        }
    }
    return SLIMELM_OK;
}

slimelm_status slm_add_ridge_errors(const slm_system *system, const slm_layer *pool,
                                    const slm_data *held, double step, size_t steps, double *errors,
                                    slm_ctx *ctx)
{
    size_t n = system->nodes, outputs = system->outputs, rows = held->rows;
    SLM_ARENA(scratch);
    double *h, *r, *w, *fitted;
    SLM_NEW(ctx, &scratch, h, rows * n);
    SLM_NEW(ctx, &scratch, r, n * n);
    SLM_NEW(ctx, &scratch, w, n * outputs);
    SLM_NEW(ctx, &scratch, fitted, rows * outputs);
    SLM_TRY(slm_layer_apply(pool, held->x, rows, h, rows, ctx));
    for (size_t i = 0; i < rows * n; i++)
        h[i] -= system->mean[i / rows];
    slm_system raised = *system;
    for (size_t s = 0; s < steps; s++) {
        SLM_TRY(slm_poll(ctx));
        SLM_TRY(slm_ridge_factor(&raised, r, w, ctx));
        slm_triangular_solve(SLM_AS_IS, n, outputs, r, n, w, n);
        slm_gemm(SLM_AS_IS, SLM_AS_IS, rows, outputs, n, 1, h, rows, w, n, 0, fitted, rows);
        for (size_t o = 0; o < outputs; o++)
            for (size_t i = 0; i < rows; i++) {
                double e =
                    slm_target_value(held, i, o) - system->mean[n + o] - fitted[o * rows + i];
                errors[s] += slm_weight(held, i) * e * e;
            }
        raised.lambda *= step;
    }
    return SLIMELM_OK;
}
