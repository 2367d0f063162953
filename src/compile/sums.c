/* A matrix of weights, in one of the forms of device/sums.h. */
#include "compile/stages.h"
#include "model/like.h"

/* Bytes that leaving out zeros must save, to be worth its longer and slower code. */
enum { LEAST_SAVING = 24 };

typedef enum { DENSE, MASKED, SPARSE, UNROLLED } form;

static form smallest_form(const slm_program *p, const slm_weighted_sums *sums, size_t used)
{
    size_t cells = sums->rows * sums->columns, size = slm_type_bytes(p, slm_weight_type(p));
    size_t index = slm_max(slm_type_bytes(p, SLM_C_INDEX), sums->columns <= UINT8_MAX ? 1 : 2);
    size_t mask = (cells + 7) / 8, lists = (used + sums->rows) * index;
    if (used == 0 || used * size + slm_min(mask, lists) + LEAST_SAVING > cells * size)
        return DENSE;
    return mask < lists ? MASKED : SPARSE;
}

/* The smallest form, or else another, that firmware for an earlier image can run. All give the same
 * bits. */
static form kept_form(const slm_program *p, const slm_weighted_sums *sums, size_t used)
{
    const char *const ops[] = {sums == &p->node_sums ? "dense_nodes_q" : "dense_scores_q",
                               "masked_q", "sparse_q"};
    form smallest = smallest_form(p, sums, used);
    if (used == 0 || slm_may_call(p->model->like, ops[smallest]))
        return smallest;
    for (form other = DENSE; other <= SPARSE; other++)
        if (slm_may_call(p->model->like, ops[other]))
            return other;
    return smallest;
}

/* A term takes about half as long in a whole row as it does in a list. */
static form quickest_form(const slm_program *p, const slm_weighted_sums *sums, size_t used)
{
    if (used > 0 && 5 * used < 2 * sums->rows * sums->columns)
        return SPARSE;
    return slm_is_integer(p->precision) && sums->columns >= 8 ? UNROLLED : DENSE;
}

/* The weight that slm_rt_unrolled_q expects at place k. */
static size_t unrolled_place(const slm_weighted_sums *sums, size_t k)
{
    size_t column = k % sums->columns;
    return column >= sums->columns / 8 * 8 ? k : k + (column % 4 == 1) - (column % 4 == 2);
}

slimelm_status slm_lower_sums(slm_program *p, slm_routine *caller, slm_weighted_sums *sums,
                              slm_ctx *ctx)
{
    static const char *const functions[] = {"dense", "masked", "sparse", "unrolled"};
    static const char *const names[2][4] = {{"head", "head_mask", "head_terms", "head_column"},
                                            {"weight", "mask", "terms", "column"}};
    bool nodes = sums == &p->node_sums, integer = slm_is_integer(p->precision);
    size_t cells = sums->rows * sums->columns, used = 0;
    for (size_t k = 0; k < cells; k++)
        used += sums->weights[k] != 0;
    form chosen = (p->speed && !p->straight ? quickest_form : kept_form)(p, sums, used);
    bool whole = chosen == DENSE || chosen == UNROLLED;
    used = whole ? cells : used;

    slm_array *weights, *mask, *terms, *column;
    SLM_TRY(slm_constants(p, names[nodes][0],
                          nodes ? "each node's weights" : "each score's weights",
                          slm_weight_type(p), used, &weights, ctx));
    SLM_TRY(slm_constants(p, names[nodes][1], "a bit for each weight: 0 if it is left out",
                          SLM_C_UINT8, chosen == MASKED ? (cells + 7) / 8 : 0, &mask, ctx));
    SLM_TRY(slm_constants(p, names[nodes][2], "how many weights each sum has", SLM_C_INDEX,
                          chosen == SPARSE ? sums->rows : 0, &terms, ctx));
    SLM_TRY(slm_constants(p, names[nodes][3], "what each weight multiplies", SLM_C_INDEX,
                          chosen == SPARSE ? used : 0, &column, ctx));
    /* The last columns hold only 0 or 1, which floating point in software multiplies quickly. */
    size_t flags = 0, first_flag = nodes ? p->inputs_of[SLM_CATEGORIES].first
                                         : p->layer.nodes - p->nodes_of[SLM_NODE_RULE].count;
    for (size_t k = 0, term = 0; k < cells; k++) {
        if (!whole && sums->weights[k] == 0)
            continue;
        flags += !integer && k % sums->columns >= first_flag;
        if (mask)
            mask->values[k / 8] += 1 << k % 8;
        if (terms && column) {
            terms->values[k / sums->columns]++;
            column->values[term] = (double)(k % sums->columns);
        }
        weights->values[term++] = sums->weights[chosen == UNROLLED ? unrolled_place(sums, k) : k];
    }

    slm_argument all[SLM_MAX_OPERANDS], *next = all;
    const slm_array *const tables[] = {mask, terms, column, weights, sums->bias, sums->step};
    for (size_t k = 0; k < SLM_LENGTH(tables); k++)
        if (tables[k])
            *next++ = SLM_ALL(tables[k]);
    if (cells > 0)
        *next++ = SLM_ALL(sums->from);
    if (cells > 0 && chosen != SPARSE)
        *next++ = SLM_INT(sums->columns);
    *next++ = SLM_INT(sums->rows);
    bool either = integer && chosen != DENSE; /* the function can fill nodes or scores */
    if (either && !nodes)
        *next++ = SLM_ALL(NULL);
    *next++ = SLM_ALL(sums->to);
    if (either && nodes)
        *next++ = SLM_ALL(NULL);
    const char *function = cells == 0           ? "biases"
                           : !integer || either ? functions[chosen]
                           : nodes              ? "dense_nodes"
                                                : "dense_scores";
    slm_statement *call = slm_call_op(p, caller, slm_twin(p, function), all, (size_t)(next - all));
    slm_loops(call, sums->rows, used - flags);
    if (flags > 0)
        slm_add_extra(call, (slm_work){"flag terms", .terms = (double)flags});
    if (chosen == MASKED)
        slm_add_extra(call, (slm_work){"mask bits", .terms = (double)cells});
    if (p->precision == SLM_INT16)
        slm_add_extra(call, (slm_work){"wide terms", .terms = (double)used});
    sums->call = call;
    return SLIMELM_OK;
}
