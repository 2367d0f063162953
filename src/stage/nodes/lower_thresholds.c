/* Rounding a threshold is not enough: the feature is rounded too, so a value on the threshold could
 * fall on either side. The values nearest to it are therefore run through the program's encoder,
 * and the threshold moves until each is on the model's side. Where the program cannot tell two
 * values apart, the one with fewer decimal digits decides, since a reading is likelier to be that.
 */
#include "compile/machine.h"
#include "compile/stages.h"
#include "stage/encode/transform.h"

#include <float.h>
#include <stdlib.h>

enum { MOST_DIGITS = 9 }; /* which tell any two floats apart */

/* In a feature's units. Rounding carries no number further. */
#define NEAR 0.05

typedef struct {
    const slm_program *p;
    slm_machine *machine;
    double *row, *x; /* the inputs and features of one run */
    slm_test test;
    size_t place; /* of the input that it tests */
    double threshold;
} probe;

static double device_feature(const probe *at, double raw)
{
    const slm_program *p = at->p;
    at->row[at->place] = raw;
    slm_machine_put_inputs(at->machine, at->row);
    at->row[at->place] = 0;
    if (p->to_fixed && !p->front)
        slm_machine_run(at->machine, p->to_fixed);
    slm_machine_run(at->machine, p->hidden);
    slm_machine_get(at->machine, p->x, at->x);
    return at->x[at->test.feature];
}

static double just_below(const slm_program *p, double x)
{
    /* A processor may take a subnormal number for 0. */
    return slm_is_integer(p->precision) ? x - 1
           : p->precision == SLM_FLOAT  ? fminf(nextafterf((float)x, -INFINITY), (float)x - FLT_MIN)
                                        : fmin(nextafter(x, -INFINITY), x - DBL_MIN);
}

/* Moves the threshold as little as will put `raw` on the model's side. */
static void agree_on(probe *at, double raw)
{
    const slm_program *p = at->p;
    const slm_input *input = &p->model->encoder.inputs[at->place];
    if (p->front) /* a front's features are whole, and never missing */
        raw = fmin(fmax(round(raw), -INT32_MAX), INT32_MAX);
    double feature = slm_encode_feature(input, raw, input->feature);
    bool far = !(fabs(feature - at->test.threshold) < NEAR) || fabs(raw) > FLT_MAX;
    if (far && input->kind == SLM_INPUT_NUMBER)
        return;
    double x = device_feature(at, raw);
    bool above = feature > at->test.threshold;
    at->threshold = above ? fmin(at->threshold, just_below(p, x)) : fmax(at->threshold, x);
}

static void agree_on_numbers(probe *at, const slm_input *input)
{
    double edge = slm_decode_number(input, at->test.threshold), last = NAN;
    if (!(fabs(edge) < FLT_MAX))
        return;
    agree_on(at, nextafterf((float)edge, -INFINITY));
    agree_on(at, nextafterf((float)edge, INFINITY));
    agree_on(at, (float)edge);
    if (at->p->precision == SLM_DOUBLE)
        agree_on(at, edge);
    int whole_digits = edge == 0 ? 0 : (int)floor(log10(fabs(edge))) + 1;
    for (int digits = MOST_DIGITS; digits >= 0; digits--) {
        double ten = pow(10, abs(digits - whole_digits));
        double decimal = digits > whole_digits ? round(edge * ten) / ten : round(edge / ten) * ten;
        if (decimal != last && isfinite(decimal))
            agree_on(at, decimal);
        last = decimal;
    }
    agree_on(at, 0);
    /* Last, since a rule may be there to part the missing values from the rest. */
    if (!at->p->front)
        agree_on(at, NAN);
}

/* Rounding keeps the order of the codes, so only the nearest on each side matters. */
static void agree_on_codes(probe *at, const slm_input *input)
{
    double nearest[2] = {-1, -1}, gaps[2] = {INFINITY, INFINITY};
    for (size_t c = 0; c < input->category_count; c++) {
        double gap = slm_encode_feature(input, (double)c, input->feature) - at->test.threshold;
        if (fabs(gap) < gaps[gap > 0]) {
            gaps[gap > 0] = fabs(gap);
            nearest[gap > 0] = (double)c;
        }
    }
    agree_on(at, -1); /* an unknown category */
    agree_on(at, nearest[0]);
    agree_on(at, nearest[1]);
}

slimelm_status slm_lower_thresholds(const slm_program *p, double *thresholds, slm_ctx *ctx)
{
    SLM_SCOPED(slm_machine, machine, slm_machine_free);
    SLM_TRY(slm_machine_create(p, &machine, ctx));
    slm_run rules = p->nodes_of[SLM_NODE_RULE];
    probe at = {.p = p, .machine = &machine};
    SLM_NEW(ctx, &machine.memory, at.row, p->inputs->count);
    SLM_NEW(ctx, &machine.memory, at.x, p->x->count);
    for (size_t j = 0; j < rules.count; j++) {
        const slm_rule *rule = &p->layer.rule[rules.first + j];
        at.test = rule->test[rule->count - 1];
        size_t f = at.test.feature;
        at.threshold = p->gain ? floor((at.test.threshold - p->shift[f]) * p->gain[f])
                               : fmin(fmax(at.test.threshold, -3e38), 3e38);
        if (p->precision == SLM_FLOAT)
            at.threshold = (float)at.threshold;
        if (f < p->inputs_of[SLM_CATEGORIES].first) { /* the others are 0 or 1 */
            at.place = p->input[f];
            const slm_input *input = &p->model->encoder.inputs[at.place];
            (input->values ? agree_on_codes : agree_on_numbers)(&at, input);
        }
        thresholds[j] = p->gain ? fmin(fmax(at.threshold, -32767), 32766) : at.threshold;
    }
    return SLIMELM_OK;
}
