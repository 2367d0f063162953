/* Code is priced function by function, and a loop by its turns. What compile/prices.def does not
 * name takes a general price for each token or turn. */
#include "compile/estimate.h"

#include "emit/c/paste.h"
#include "emit/c/source.h"
#include "emit/c/straight.h"

#include <string.h>

/* What budgets add, from the shortfalls in docs/benchmarks/firmware.md. */
#define FLASH_MARGIN(board) ((board) == SLM_AVR ? 1.35 : 1.2)
#define INSTRUCTION_MARGIN 1.12

typedef struct {
    const slm_program *p;
    slm_bill *bill;
    slm_cost *apart;
    slm_text *roots;
    bool seen[SLM_MAX_ROUTINES];
} counter;

const slm_routine *slm_quickest(const slm_program *p)
{
    if (p->classify_q && !p->front) /* pushing the sample that ends a window gives probabilities */
        return p->classify_q;
    return p->predict_q ? p->predict_q : p->predict;
}

/* Terms that multiply a 0 or a 1, which floating point in software does quickly. */
static size_t flag_terms(const slm_program *p, const slm_weighted_sums *sums, size_t terms)
{
    size_t first = sums == &p->node_sums ? p->inputs_of[SLM_CATEGORIES].first
                                         : p->layer.nodes - p->nodes_of[SLM_NODE_RULE].count;
    size_t flags = 0;
    for (size_t k = 0; k < sums->rows * sums->columns; k++)
        flags += k % sums->columns >= first &&
                 (terms == sums->rows * sums->columns || sums->weights[k] != 0);
    return flags;
}

static void count_step(counter *c, const slm_step *step, bool written)
{
    const slm_program *p = c->p;
    const char *name = step->function->name;
    if (step->cost.instructions > 0) {
        c->apart->flash += written * step->cost.flash;
        c->apart->instructions += step->cost.instructions;
        return;
    }
    const char *twin = strcmp(name + strlen(name) - 2, "_q") == 0 ? "_q" : "";
    const slm_array *positions = step->arguments[1].array;
    const slm_weighted_sums *sums = step == p->node_sums.call    ? &p->node_sums
                                    : step == p->score_sums.call ? &p->score_sums
                                                                 : NULL;
    slm_text_printf(c->roots, "slm_rt_%s ", name);
    slm_bill_add(c->bill, "argument", "", written ? (double)strlen(step->function->parameters) : 0,
                 1);
    slm_bill_add(c->bill, "loop", twin, written && step->items > 1, 0); /* one turn needs none */
    size_t flags = sums && !*twin ? flag_terms(p, sums, step->terms) : 0;
    slm_bill_add(c->bill, name, " item", 0, (double)step->items);
    slm_bill_add(c->bill, name, " term", 0, (double)(step->terms - flags));
    slm_bill_add(c->bill, "flag term", "", 0, (double)flags);
    if (slm_price(name, p->board).flash == 0) {
        slm_bill_add(c->bill, "item", twin, 0, (double)step->items);
        slm_bill_add(c->bill, "term", twin, 0, (double)step->terms);
    }
    if (positions && positions->type == SLM_C_INDEX && !sums)
        slm_bill_add(c->bill, "position", "", written, (double)step->items);
    if (!positions && step->items > 2 && strncmp(name, "input_nodes", 11) == 0)
        slm_bill_add(c->bill, "memcpy", "", written, 1); /* which compilers make of the loop */
    if (sums && strncmp(name, "masked", 6) == 0)
        slm_bill_add(c->bill, "mask bit", "", 0, (double)(sums->rows * sums->columns));
    if (sums && p->precision == SLM_INT16)
        slm_bill_add(c->bill, "wide term", "", 0, (double)step->terms);
}

static void count_routine(counter *c, const slm_routine *r)
{
    const slm_program *p = c->p;
    bool written = !c->seen[r - p->routines], straight = r == p->score && p->straight;
    c->seen[r - p->routines] = true;
    if (straight && !written)
        return;
    for (const slm_step *step = r->steps; step < r->steps + r->step_count; step++)
        if (straight && step->routine == p->hidden) {
            for (size_t k = 0; k < p->hidden->step_count; k++)
                if (slm_straight_keeps(p, &p->hidden->steps[k]))
                    count_step(c, &p->hidden->steps[k], written);
        } else if (step->routine) {
            count_routine(c, step->routine);
        } else if (straight) {
            slm_c_straight(p, c->roots, c->bill);
        } else {
            count_step(c, step, written);
        }
}

static double tokens_in(const char *code, const char *end)
{
    double tokens = 0;
    for (const char *c = code; c && c < end; c++) {
        if (c[0] == '/' && c[1] == '*')
            c = strstr(c, "*/") + 1;
        else
            tokens += strchr("+-*/<>=&|^?[;", *c) != NULL;
    }
    return tokens;
}

static slimelm_status count_code(counter *c, slm_ctx *ctx)
{
    static const char *const library[] = {"SLM_RT_MATH(exp)", "SLM_RT_MATH(log)",
                                          "SLM_RT_MATH(sqrt)"};
    SLM_TEXT(code);
    size_t constants;
    slm_text_append(&code, "", 0);
    slm_text_printf(c->roots, " ");
    if (c->roots->failed)
        return slm_no_memory(ctx);
    SLM_TRY(slm_c_link((const char *)slm_rt_text, c->roots->data, &code, ctx));
    SLM_TRY(slm_c_constant_bytes(c->p, &constants, ctx));
    if (code.failed)
        return slm_no_memory(ctx);
    c->apart->flash += (double)constants;
    for (const char *start = code.data, *end; start && (end = strstr(start, "\n\n"));
         start = end + 2) {
        const char *name = strstr(start, "static inline ");
        if (!name || name > end)
            continue;
        char own[48] = "";
        const char *open = strchr(name, '(');
        for (name = open; name[-1] != ' ' && name[-1] != '\n';)
            name--;
        name += strlen("slm_rt_");
        memcpy(own, name, slm_min((size_t)(open - name), sizeof own - 1));
        slm_bill_add(c->bill, own, "", 1, 0);
        if (slm_price(own, c->p->board).flash == 0)
            slm_bill_add(c->bill, "token", "", tokens_in(strchr(open, '{'), end), 0);
    }
    for (size_t k = 0; k < SLM_LENGTH(library) && code.data; k++)
        if (strstr(code.data, library[k]))
            slm_bill_add(c->bill, library[k] + strlen("SLM_RT_"), "", 1, 0);
    slm_bill_add(c->bill, slm_is_integer(c->p->precision) ? "integers" : "floats", "", 1, 1);
    return SLIMELM_OK;
}

slimelm_status slm_count_parts(const slm_program *p, const slm_routine *r, slm_bill *bill,
                               slm_cost *apart, slm_ctx *ctx)
{
    SLM_TEXT(roots);
    counter c = {p, bill, apart, .roots = &roots};
    count_routine(&c, r);
    apart->flash += p->own.cost.flash;
    apart->instructions += p->own.cost.instructions;
    return count_code(&c, ctx);
}

static slm_cost total(const slm_program *p, const slm_bill *bill, slm_cost apart)
{
    slm_cost code = slm_bill_cost(bill, p->board);
    slm_cost factor =
        p->precision == SLM_DOUBLE ? slm_price("times for double", p->board) : (slm_cost){1, 1};
    return (slm_cost){round(apart.flash + factor.flash * fmax(code.flash, 0)),
                      round(apart.instructions + factor.instructions * fmax(code.instructions, 1))};
}

slimelm_status slm_estimate(const slm_program *p, const slm_routine *r, slm_cost *out, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    slm_bill *bill;
    slm_cost apart = {0};
    SLM_NEW(ctx, &arena, bill, 1);
    SLM_TRY(slm_count_parts(p, r, bill, &apart, ctx));
    *out = total(p, bill, apart);
    return SLIMELM_OK;
}

slimelm_status slm_estimate_without_nodes(const slm_program *p, slm_cost *out, slm_ctx *ctx)
{
    static const char *const growing[] = {"term", "_nodes", "test", "effect", "sum", "mask"};
    SLM_ARENA(arena);
    slm_bill *bill;
    slm_cost apart = {0};
    SLM_NEW(ctx, &arena, bill, 1);
    SLM_TRY(slm_count_parts(p, slm_quickest(p), bill, &apart, ctx));
    for (struct slm_priced *part = bill->parts; part < bill->parts + bill->count; part++)
        for (size_t k = 0; k < SLM_LENGTH(growing); k++)
            if (strstr(part->name, growing[k]) && part->run > 0)
                part->run = part->written = 0;
    apart.flash -= p->straight ? 0 : (double)slm_node_bytes(p);
    if (p->front) { /* a window's features grow with the nodes too */
        apart.flash -= (double)slm_array_bytes(p, slm_array_named(p, "plan"));
        apart.instructions -= p->front->steps->cost.instructions;
    }
    *out = total(p, bill, apart);
    return SLIMELM_OK;
}

slimelm_status slm_estimate_for_budget(const slm_program *p, slm_cost *out, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    SLM_TEXT(roots);
    slm_cost apart = {0};
    counter c = {p, NULL, &apart, .roots = &roots};
    SLM_NEW(ctx, &arena, c.bill, 1);
    for (const slm_routine *r = p->routines; r < p->routines + p->routine_count; r++)
        if (r == p->predict_q || r == p->classify_q ||
            (r->doc && (!p->in_q || r->parameters[0] == p->in_q)))
            count_routine(&c, r);
    const slm_text *own = &p->own.definitions;
    if (own->length > 0) {
        slm_text_append(&roots, own->data, own->length);
        slm_bill_add(c.bill, "token", "", tokens_in(own->data, own->data + own->length), 0);
    }
    SLM_TRY(count_code(&c, ctx));
    SLM_TRY(slm_estimate(p, slm_quickest(p), out, ctx));
    double code = total(p, c.bill, (slm_cost){0}).flash;
    *out = (slm_cost){ceil(apart.flash + FLASH_MARGIN(p->board) * code),
                      ceil(INSTRUCTION_MARGIN * out->instructions)};
    return SLIMELM_OK;
}
